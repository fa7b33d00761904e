import { checkClusterFile } from '../checks';
import { formatFinding, hasErrors } from '../spec/findings';
import { bundle } from './bundles';
import { Failure } from './failure';
import { isFolder } from './load';

export function check(file: string, options: { json?: boolean; cluster?: string }): void {
  const findings = isFolder(file) ? bundle('preview').findingsIn(file, options) : checkClusterFile(file).findings;
  if (options.json) {
    const listed = findings.map(({ severity, code, message, at }) => ({ severity, code, message, at }));
    console.log(JSON.stringify({ findings: listed }, null, 2));
  } else {
    const errors = findings.filter(({ severity }) => severity === 'error').length;
    const verdict =
      errors === 0 ? `${file} is accepted.` : `${file} is refused: ${errors} error${errors === 1 ? '' : 's'}.`;
    console.log([...findings.map((one) => formatFinding(one, one.at)), verdict].join('\n'));
  }
  if (hasErrors(findings)) throw new Failure();
}
