import { Annotations } from 'aws-cdk-lib';
import type { Construct } from 'constructs';
import type { Verdict } from '../checks/verdict';
import { type Finding, formatFinding, formatKey } from '../spec/findings';

/** Props that would not boot. The message is the whole story, so it has no stack trace. */
export class ConfigurationError extends Error {
  constructor(message: string) {
    super(message);
    this.name = 'ConfigurationError';
    this.stack = message;
  }
}

/** A finding in the words of the construct whose prop it is about. */
export type OwnedFinding = Finding & { readonly owner: Construct };

/** Gives back the plan, with its warnings and notices attached to their constructs, or throws all findings at once. */
export function acceptedPlan<Plan>({ plan, findings }: Verdict<Plan>, place: (one: Finding) => OwnedFinding): Plan {
  const owned = findings.map(place);
  if (!plan) {
    const texts = owned.map((one) =>
      formatFinding(one, one.at ?? `${one.owner.node.path} ${formatKey(one.key)}`.trim()),
    );
    throw new ConfigurationError(texts.join('\n'));
  }
  for (const one of owned) annotate(one.owner, [one]);
  return plan;
}

/** Attaches warnings and notices to a construct. */
export function annotate(scope: Construct, findings: readonly Finding[]): void {
  for (const { severity, code, message, key } of findings) {
    const [id, text] = [`cdk-kubeseed:${code}`, key.length > 0 ? `${formatKey(key)}: ${message}` : message];
    const annotations = Annotations.of(scope);
    if (severity === 'warning') annotations.addWarningV2(id, text);
    // Older releases of the CDK have no ID for a notice.
    else if ('addInfoV2' in (annotations as object)) annotations.addInfoV2(id, text);
    else annotations.addInfo(text);
  }
}
