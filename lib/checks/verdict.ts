import { type Code, CODES } from '../spec/codes';
import { closestTo, type Finding, type Findings, hasErrors, keyed } from '../spec/findings';

export interface Verdict<Plan, Found = Finding> {
  /** Undefined if there is an error. */
  readonly plan?: Plan;
  readonly findings: Found[];
}

/** The findings that the user has not acknowledged, and the plan if none of them is an error. */
export function verdict<Plan>(plan: Plan, found: Findings, acknowledged: string[] = []): Verdict<Plan> {
  for (const [code, key] of keyed(acknowledged, 'acknowledge')) {
    if (!Object.hasOwn(CODES, code)) {
      found.report(
        'acknowledgement-void',
        key,
        `No finding has the code ${code}.${closestTo(code, Object.keys(CODES))}`,
      );
    } else if (CODES[code as Code] === 'fatal') {
      found.report(
        'acknowledgement-void',
        key,
        `${code} leaves nothing whole to deploy, so it cannot be acknowledged.`,
      );
    }
  }
  const findings = found.list(acknowledged);
  return { plan: hasErrors(findings) ? undefined : plan, findings };
}
