/** The commands that write a new project's files. They are a bundle of their own. */
export { importKops, type ImportOptions } from './import';
export { init } from './init';
