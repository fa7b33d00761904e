/** How the commands print the findings of a check. */
import { type Finding, formatFinding } from '../spec/findings';

type Located = Omit<Finding, 'key'> & { readonly at: string };

export function findingsAsJson(findings: readonly Located[]): Located[] {
  return findings.map(({ severity, code, message, at }) => ({ severity, code, message, at }));
}

export function findingsAsText(file: string, findings: readonly Located[]): string {
  const errors = findings.filter(({ severity }) => severity === 'error').length;
  const verdict =
    errors === 0 ? `${file} is accepted.` : `${file} is refused: ${errors} error${errors === 1 ? '' : 's'}.`;
  return [...findings.map((one) => formatFinding(one, one.at)), verdict].join('\n');
}
