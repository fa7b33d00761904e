import { addAuthenticator, AUTHENTICATOR_IMAGE } from '../components/authenticator';
import { value, type ValueName } from '../conventions';
import { type IamMapping, iamMappings } from '../iam-mappings';
import type { Feature } from '../node-builder';
import { bindClusterRole } from '../rbac';
import { WorkerJoin } from '../../spec/options';

const ADMINS = 'kubeseed:admins';

export const iamLogin: Feature = (node) => {
  const { spec } = node;
  if (spec.authentication.webhook) return;

  const role = (name: ValueName, username: string, groups: string[] = []): IamMapping => ({
    type: 'role',
    arn: value(name),
    username: `${username}:{{SessionName}}`,
    groups,
    key: [],
  });
  node.mappings.push(...iamMappings(node, spec.authentication, 'authentication'));
  const { config, kubeconfig } = addAuthenticator(node, {
    clusterId: spec.name,
    authority: 'cluster',
    mappings: [
      role('admin-role', 'kubeseed:admin', [ADMINS]),
      // With no rights. It lets the agent prove that login works before it reports ready.
      role(node.isMaster ? 'master-role' : 'api-server-role', 'kubeseed:node'),
      // Safe because only EC2 can assume the role, and it names the session after the instance.
      ...(spec.authentication.workerJoin === WorkerJoin.IAM
        ? [role('worker-role', 'system:node', ['system:nodes'])]
        : []),
      ...node.mappings,
    ],
    liveMappings: true,
    image: node.image(AUTHENTICATOR_IMAGE),
    options: spec.authenticator,
    key: ['authenticator'],
  });

  node.apiServer.flags
    .fix({ 'authentication-token-webhook-config-file': kubeconfig }, 'Set authentication.webhook instead.')
    .fix({ 'authentication-token-webhook-version': 'v1beta1' });
  node.objects.push(bindClusterRole('admins', 'cluster-admin', { kind: 'Group', name: ADMINS }));
  node.agent.login = { clusterId: spec.name, config };
};
