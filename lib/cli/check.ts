import { checkClusterFile } from '../checks';
import { formatFinding } from '../spec/findings';
import { Failure } from './failure';

export function check(file: string, options: { json?: boolean }): void {
  const { plan, findings } = checkClusterFile(file);
  if (options.json) {
    const listed = findings.map(({ severity, code, message, at }) => ({ severity, code, message, at }));
    console.log(JSON.stringify({ findings: listed }, null, 2));
  } else {
    const errors = findings.filter(({ severity }) => severity === 'error').length;
    const verdict = plan ? `${file} is accepted.` : `${file} is refused: ${errors} error${errors === 1 ? '' : 's'}.`;
    console.log([...findings.map((one) => formatFinding(one, one.at)), verdict].join('\n'));
  }
  if (!plan) throw new Failure();
}
