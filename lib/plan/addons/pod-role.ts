/** How the pods of an add-on get an IAM role. */
import { ROLE_ANNOTATION, WEB_IDENTITY } from '../../protocol/web-identity';
import { podRoleValue, value } from '../../protocol/conventions';
import { type Mapping, select, selectMappings, selectStrings } from '../../spec/data';
import { formatKey, type Key } from '../../spec/findings';
import type { PodRole } from '../aws-needs';
import { proxyVariables } from '../features/proxy';
import type { NodeBuilder } from '../node-builder';

/**
 * Asks for a role, and gives it to every workload among the objects that runs as its service account. The token is
 * spelled out in the pods, so they do not depend on the admission policy, which Kubernetes 1.33 lacks. `key` is the
 * option that turns the add-on on.
 */
export function addPodRole(node: NodeBuilder, objects: readonly Mapping[], role: PodRole, key: Key): void {
  askForRole(node, role, key);
  const arn = value(podRoleValue(role));
  const own = objects.filter((object) => selectStrings(object, 'metadata.namespace').includes(role.namespace));
  const accounts = own.filter(({ kind }) => kind === 'ServiceAccount');
  const account = selectMappings(accounts, '*.metadata').find(({ name }) => name === role.name);
  const pods = selectMappings(own, '*.spec.template.spec').filter((pod) => pod.serviceAccountName === role.name);
  if (!account || pods.length === 0) throw new Error(`${node.owner} has no service account ${role.name} with pods`);

  // A pod with a role calls AWS, which the cluster may reach only through its proxy.
  const proxy = Object.entries(proxyVariables(node.spec)).map(([name, setting]) => ({ name, value: setting }));
  account.annotations = { ...(account.annotations as object), [ROLE_ANNOTATION]: arn };
  for (const pod of pods) {
    append(pod, 'volumes', [WEB_IDENTITY.volume]);
    for (const container of selectMappings(pod, 'containers.*')) {
      append(container, 'volumeMounts', [WEB_IDENTITY.mount]);
      append(container, 'env', [{ name: 'AWS_ROLE_ARN', value: arn }, ...WEB_IDENTITY.variables(value('region'))]);
      append(container, 'env', proxy);
    }
  }
}

export function askForRole(node: NodeBuilder, role: PodRole, key: Key): void {
  const refuse = (fault: string) => node.findings.report('keys-conflict', key, `${formatKey(key)} ${fault}.`);
  if (!node.spec.iamRoles) refuse('needs an IAM role for its pods. Remove serviceAccounts.iamRoles: false');
  if (node.aws.podRoles.some((one) => podRoleValue(one) === podRoleValue(role)))
    refuse(`is for ${role.namespace}/${role.name}, which has a role already. Keep one`);
  node.aws.podRoles.push(role);
}

function append(holder: Mapping, list: string, items: readonly object[]): void {
  holder[list] = [...select(holder, `${list}.*`), ...items];
}
