import { join } from 'node:path';
import { checkClusterFile } from '../../checks';
import { hasErrors } from '../../spec/findings';
import { stringifyYaml } from '../../spec/yaml';
import { findingsAsJson, findingsAsText } from '../check-report';
import { Failure } from '../failure';
import { fromKops } from './kops';
import type { Outcome } from './kops/setting';
import { writeNewFiles } from './new-files';

export interface ImportOptions {
  readonly out: string;
  readonly json?: boolean;
}

const REPORT = 'import-report.txt';

/** The least important first, so that what needs a decision is still on the screen. */
const HEADINGS = {
  'already the default': 'Already the default',
  obsolete: 'Obsolete',
  'carried over': 'Carried over, with a difference',
  'not supported': 'Not supported',
} satisfies Record<Outcome['status'], string>;

/** It writes the files even if the checks refuse them, since the findings say what to change there. */
export function importKops(sources: string[], { out, json }: ImportOptions): void {
  const { options, sideFiles, outcomes } = fromKops(sources);
  const report = reportOf(outcomes);
  const files = { 'cluster.yaml': stringifyYaml([options]), [REPORT]: `${report}\n`, ...Object.fromEntries(sideFiles) };
  writeNewFiles(out, files);

  const file = join(out, 'cluster.yaml');
  const { findings } = checkClusterFile(file);
  const written = Object.keys(files);
  if (json)
    console.log(JSON.stringify({ files: written, settings: outcomes, findings: findingsAsJson(findings) }, null, 2));
  else console.log([report, `Wrote ${written.join(', ')} to ${out}.`, findingsAsText(file, findings)].join('\n\n'));
  if (hasErrors(findings)) throw new Failure();
}

/** Every setting that was not carried over as it is. Those with the same note stand together, above it. */
function reportOf(outcomes: readonly Outcome[]): string {
  const sections = Object.entries(HEADINGS).flatMap(([status, heading]) => {
    const listed = outcomes.filter((one) => one.status === status && one.note);
    const lines = [...new Set(listed.map(({ note }) => note))].flatMap((note) => [
      ...listed
        .filter((one) => one.note === note)
        .map(({ at, setting }) => `  ${at} ${setting || 'the whole document'}`),
      `      ${note}`,
    ]);
    return listed.length > 0 ? [`${heading}:`, ...lines].join('\n') : [];
  });
  const carried = outcomes.filter(({ status }) => status === 'carried over').length;
  return [...sections, `${carried} settings were carried over, and ${outcomes.length - carried} were not.`].join(
    '\n\n',
  );
}
