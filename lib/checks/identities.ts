import type { ReservedIdentity } from '../plan/identities';
import { textOf } from '../protocol/content';
import { KUBELET_CLIENT } from '../protocol/kubelet-client';
import type { Identity } from '../protocol/rbac';
import type { Key } from '../spec/findings';
import { isDeployTime } from '../spec/placeholders';
import { tokenRows } from './documents/tokens';
import type { NodeView } from './node-view';

/** What the authenticator's `renderTemplate` puts in place of each variable. An IAM user has no session name. */
export const VARIABLES = new Map([
  ['{{SessionName}}', String.raw`[\w+=,.-]*`],
  ['{{SessionNameRaw}}', String.raw`[\w+=,.@-]*`],
  ['{{AccountID}}', String.raw`\d{12}`],
  ['{{AccessKeyID}}', '[A-Z0-9]*'],
  ['{{EC2PrivateDNSName}}', '[a-z0-9.-]*'],
]);

/** Checks that no IAM mapping and no static token can take an identity that the cluster's own bindings name. */
export function checkIdentities(node: NodeView, reserved: readonly ReservedIdentity[]): void {
  const judgeName = (identity: Identity, key: Key, giver: string) => {
    if (!isOursAlone(identity, reserved)) return;
    const message = `${giver} gives ${describe(identity)}, which is for the cluster's own programs. Choose another name, and bind it to the role that it needs.`;
    node.findings.report('identity-reserved', key, message);
  };
  const judgeTemplate = ({ kind, name: template }: Identity, key: Key) => {
    const pattern = patternOf(template);
    const taken = reserved.find((one) => one.kind === kind && pattern.test(one.name));
    if (!taken) return;
    const message = `${template} can become ${describe(taken)}, and so take its rights. Start it with a prefix of your own, such as iam:.`;
    node.findings.report('identity-reserved', key, message);
  };

  for (const { username, groups, key } of node.plan.mappings) {
    for (const identity of identitiesOf(username, groups)) {
      if (isDeployTime(identity.name))
        node.findings.report('not-checked', key, 'This name is only known at deploy, so it may be a reserved one.');
      else if (partsOf(identity.name).some((part) => VARIABLES.has(part))) judgeTemplate(identity, key);
      else judgeName(identity, key, 'The mapping');
    }
  }

  for (const { flags, container } of node.consumers.filter(({ name }) => name === 'kube-apiserver')) {
    const flag = flags.find(({ name }) => name === 'token-auth-file');
    const file = flag && node.fileAt(container?.hostPathOf(flag.value) ?? flag.value);
    if (!file) continue;
    for (const { line, columns } of tokenRows(textOf(file.content) ?? '')) {
      const [, user = '', , groups = ''] = columns;
      for (const identity of identitiesOf(user, groups.split(',')))
        judgeName(identity, flag.key ?? file.origin.key, `The static token in line ${line} of ${file.path}`);
    }
  }
}

function isOursAlone({ kind, name }: Identity, reserved: readonly ReservedIdentity[]): boolean {
  // This user has no binding any more, so a login that counts on its rights would lose them without notice.
  if (kind === 'User' && name === KUBELET_CLIENT.user) return true;
  return reserved.some((one) => one.kind === kind && one.name === name && !one.isGrantable);
}

function identitiesOf(user: string, groups: readonly string[]): Identity[] {
  return [{ kind: 'User', name: user }, ...groups.map((name) => ({ kind: 'Group', name }) as const)];
}

function describe({ kind, name }: Identity): string {
  return `the ${kind.toLowerCase()} ${name}`;
}

function partsOf(template: string): string[] {
  return template.split(/(\{\{\w+\}\})/);
}

/** Matches all that a mapping's template can become. */
function patternOf(template: string): RegExp {
  const parts = partsOf(template).map((part) => VARIABLES.get(part) ?? part.replace(/\W/g, '\\$&'));
  return new RegExp(`^${parts.join('')}$`);
}
