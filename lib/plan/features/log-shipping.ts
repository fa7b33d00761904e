import { value } from '../../protocol/conventions';
import { type LogSource, SHIPPER_UNIT } from '../../protocol/log-shipping';
import { LogType } from '../../spec/options';
import { actionsOf, arnOf } from '../aws-needs';
import type { Feature, NodeBuilder } from '../node-builder';

/** The workers' journals are left out, since their cost grows with the cluster. */
const DEFAULT_TYPES = Object.values(LogType).filter((type) => type !== LogType.WORKER_JOURNAL);
const ETCD = 'etcd.service';

/** Where a node has each type of log. A source gives nothing for a node that does not have that log. */
const SOURCES: Record<LogType, (node: NodeBuilder) => LogSource | undefined> = {
  audit: (node) => (node.kind === 'workers' ? undefined : auditLog(node)),
  apiServer: podLog('kube-apiserver'),
  authenticator: podLog('aws-iam-authenticator'),
  controllerManager: podLog('kube-controller-manager'),
  scheduler: podLog('kube-scheduler'),
  cloudController: podLog('cloud-controller-manager'),
  etcd: (node) => (node.isMaster ? { kind: 'unit', name: ETCD } : undefined),
  journal: (node) => (node.kind === 'workers' ? undefined : { kind: 'journal', exceptUnit: ETCD }),
  workerJournal: (node) => (node.kind === 'workers' ? { kind: 'journal' } : undefined),
};

/** The agent sends a node's logs to CloudWatch Logs, and may write to the groups of those logs alone. */
export const logShipping: Feature = (node) => {
  if (!node.spec.logging) return;
  const { types = DEFAULT_TYPES } = node.spec.logging;
  // The logs are taken in our order, so that reordering the user's list changes no node.
  const logs = Object.values(LogType).flatMap((type) => {
    const source = types.includes(type) && SOURCES[type](node);
    return source ? [{ type, group: value(`log-group:${type}`), source }] : [];
  });
  if (logs.length === 0) return;

  node.agent.logs = logs;
  node.addAgentService('shipper');
  node.start(SHIPPER_UNIT);
  node.aws.statements.push(
    {
      actions: actionsOf('logs')('CreateLogStream', 'PutLogEvents'),
      resources: logs.map(({ group }) => arnOf('logs', `log-group:${group}:*`)),
    },
    // Whoever writes to an encrypted group needs its key too.
    {
      actions: actionsOf('kms')('Encrypt', 'Decrypt', 'GenerateDataKey', 'DescribeKey'),
      resources: [value('key')],
      conditions: { StringLike: { 'kms:ViaService': `logs.${value('region')}.*` } },
    },
  );
};

function podLog(name: string) {
  return (node: NodeBuilder): LogSource | undefined =>
    node.pods.some((pod) => pod.name === name) ? { kind: 'pod', name } : undefined;
}

function auditLog({ apiServer, findings }: NodeBuilder): LogSource | undefined {
  const { value: path, key } = apiServer.flags.resolve().find(({ name }) => name === 'audit-log-path') ?? {};
  if (path && path !== '-') return { kind: 'audit', path };
  const message =
    'logging sends the audit log from its file, but the API server writes none. Give it a path, or leave audit out of logging.types.';
  findings.report('keys-conflict', key ?? ['logging'], message);
  return undefined;
}
