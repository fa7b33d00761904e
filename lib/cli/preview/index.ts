/** The commands that show a plan or compare two, and all that reads a cloud assembly. */
export { findingsIn } from '../assembly/findings';
export { diff, diffDeployed, type DiffOptions } from '../diff';
export { explain, type ExplainOptions } from '../explain';
export { render, type RenderOptions } from '../render';
