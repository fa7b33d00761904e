import { text } from '../../protocol/content';
import { API_SERVER_SLOT, PATHS, PORTS, value, type ValueName } from '../../protocol/conventions';
import { MAPPINGS_SET, NODE_IDENTITY } from '../../protocol/iam-login';
import { bindClusterRole } from '../../protocol/rbac';
import { readAsset } from '../../spec/assets';
import { WorkerJoin } from '../../spec/options';
import { keys } from '../../store/keys';
import { addAuthenticator } from '../components/authenticator';
import { iamMappings } from '../iam-mappings';
import type { IamMapping } from '../model';
import type { Feature, NodeBuilder } from '../node-builder';
import { IMAGES } from '../pins';
import { admittedJoins } from './worker-join';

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
  const workers: IamMapping = { type: 'role', arn: value('worker-role'), ...NODE_IDENTITY, key: [] };
  node.mappings.push(...iamMappings(node, spec.authentication, 'authentication'));
  const { config, serving, kubeconfig } = addAuthenticator(node, {
    clusterId: spec.name,
    authority: 'cluster',
    mappings: [
      role('admin-role', 'kubeseed:admin', [ADMINS]),
      // The node's own role is mapped with no rights. It lets the agent prove that login works before it reports ready.
      role(node.isMaster ? 'master-role' : 'api-server-role', 'kubeseed:node'),
      ...(admittedJoins(spec).includes(WorkerJoin.IAM) ? [workers] : []),
      ...node.mappings,
    ],
    isBehindAgent: true,
    image: node.image(IMAGES.authenticator),
    options: spec.authenticator,
    key: ['authenticator'],
  });

  node.apiServer.flags
    .fix({ 'authentication-token-webhook-config-file': kubeconfig }, 'Set authentication.webhook instead.')
    .fix({ 'authentication-token-webhook-version': 'v1beta1' })
    // A role that has lost its mapping keeps its access for this long. The default is two minutes.
    .suggest({ 'authentication-token-webhook-cache-ttl': '20s' });
  node.objects.push(bindClusterRole('admins', 'cluster-admin', { kind: 'Group', name: ADMINS }));
  const liveSet = keys.liveSet(node.kind, node.isMaster ? value('slot-name') : API_SERVER_SLOT, MAPPINGS_SET);
  node.agent.login = { clusterId: spec.name, config, liveSet, authority: node.authority('cluster'), ...serving };
  addRelay(node);
};

/** The authenticator has to restart for new mappings. The agent's relay holds logins meanwhile, so that none fails. */
function addRelay(node: NodeBuilder): void {
  const socket = readAsset('units/kubeseed-login.socket').replace('@PORT@', String(PORTS.tokenWebhook));
  node.addFile(`${PATHS.units}/kubeseed-login.socket`, text(socket), { mode: '0644' });
  node.addAgentService('login');
  node.start('kubeseed-login.service');
}
