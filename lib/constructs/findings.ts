import { Annotations } from 'aws-cdk-lib';
import type { Construct } from 'constructs';
import type { Verdict } from '../checks';
import { type Finding, formatFinding, formatKey } from '../spec/findings';

/** Props that would not boot. The message is the whole story, so it has no stack trace. */
export class ConfigurationError extends Error {
  constructor(message: string) {
    super(message);
    this.name = 'ConfigurationError';
    this.stack = message;
  }
}

/** Gives back the plan, with its warnings and notices attached to the construct, or throws all findings at once. */
export function acceptedPlan<Plan>(scope: Construct, { plan, findings }: Verdict<Plan>): Plan {
  if (!plan) {
    const texts = findings.map((one) =>
      formatFinding(one, one.at ?? `${scope.node.path} ${formatKey(one.key)}`.trim()),
    );
    throw new ConfigurationError(texts.join('\n'));
  }
  annotate(scope, findings);
  return plan;
}

/** Attaches warnings and notices to a construct. */
export function annotate(scope: Construct, findings: readonly Finding[]): void {
  for (const { severity, code, message, key } of findings) {
    const [id, text] = [`cdk-kubeseed:${code}`, key.length > 0 ? `${formatKey(key)}: ${message}` : message];
    if (severity === 'warning') Annotations.of(scope).addWarningV2(id, text);
    else Annotations.of(scope).addInfoV2(id, text);
  }
}
