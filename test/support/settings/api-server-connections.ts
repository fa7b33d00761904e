/** The files that say whom kube-apiserver calls: its authorizers, its egress proxies and the collector of its traces. */
import { API, named } from './api-server-files';

const authorizers = (name, more, refusal) => [
  `authorizers ${name}`,
  ...named('authorization-config', {
    apiVersion: API,
    kind: 'AuthorizationConfiguration',
    authorizers: [{ type: 'Node', name: 'node' }, { type: 'RBAC', name: 'rbac' }, ...more],
  }),
  refusal,
];
const hook = (name, fields) => {
  const connectionInfo = { type: 'KubeConfigFile', kubeConfigFile: '/etc/kubernetes/authn.config' };
  const usual = { timeout: '3s', subjectAccessReviewVersion: 'v1', failurePolicy: 'NoOpinion', connectionInfo };
  return { type: 'Webhook', name, webhook: { ...usual, ...fields } };
};
const webhook = (name, fields, refusal) => authorizers(`with a webhook ${name}`, [hook('a', fields)], refusal);

const egress = (name, egressSelections, refusal) => [
  `an egress selector ${name}`,
  ...named('egress-selector-config-file', {
    apiVersion: 'apiserver.k8s.io/v1beta1',
    kind: 'EgressSelectorConfiguration',
    egressSelections,
  }),
  refusal,
];
const direct = (...names) => names.map((name) => ({ name, connection: { proxyProtocol: 'Direct' } }));
const via = (proxyProtocol, transport) => [{ name: 'cluster', connection: { proxyProtocol, transport } }];

const tracing = (name, fields, refusal) => [
  `tracing ${name}`,
  ...named('tracing-config-file', { apiVersion: API, kind: 'TracingConfiguration', ...fields }),
  refusal,
];

export const API_SERVER_CONNECTIONS = [
  authorizers('with a name in capitals', [hook('Team')], /lower-case/),
  authorizers('with a built-in one named after its type', [{ type: 'AlwaysDeny', name: 'alwaysdeny' }]),
  authorizers('with a built-in one named otherwise', [{ type: 'AlwaysDeny', name: 'deny' }], /must be alwaysdeny/),
  authorizers('with a type twice', [{ type: 'RBAC', name: 'again' }], /repeats a type/),
  authorizers('with a name twice', [hook('rbac')], /stands twice/),
  webhook('that is complete', {}),
  webhook('that may take a minute', { timeout: '1m' }, /30s at most/),
  webhook('with no failure policy', { failurePolicy: undefined }, /needs failurePolicy/),
  webhook(
    'in the cluster',
    { connectionInfo: { type: 'InClusterConfig', kubeConfigFile: '/etc/kubernetes/authn.config' } },
    /takes only KubeConfigFile/,
  ),
  webhook(
    'whose conditions have no version',
    { matchConditions: [{ expression: 'true' }] },
    /needs matchConditionSubject/,
  ),

  egress('that is direct', direct('cluster')),
  egress('by the old name', direct('master')),
  egress('with capitals in its names', direct('Cluster', 'ETCD', 'ControlPlane')),
  egress('by the old name with a capital', direct('Master'), /controlplane/),
  egress('with a name in two cases', direct('cluster', 'Cluster'), /stands twice/),
  egress('by the old name and the new', direct('master', 'controlplane'), /stands twice/),
  egress('with a name twice', direct('cluster', 'cluster'), /stands twice/),
  egress('with gRPC over TCP', via('GRPC', {}), /uds alone/),
  egress('without a transport', via('HTTPConnect', {}), /either tcp or uds/),
  egress('without TLS', via('HTTPConnect', { tcp: { url: 'http://127.0.0.1:1' } }), /needs a url/),

  tracing('to a collector', { endpoint: 'localhost:4317', samplingRatePerMillion: 100 }),
  tracing('without a version', { apiVersion: undefined, samplingRatePerMillion: 100 }),
  tracing('with capitals in its scheme', { endpoint: 'DNS:///localhost:4317' }),
  tracing('to an IPv6 address', { endpoint: '[::1]:4317' }),
  tracing('to a port by its name', { endpoint: 'localhost:otlp' }, /a host and a port/),
  tracing('to a URL', { endpoint: 'http://localhost:4317' }, /no http/),
  tracing('of more than all requests', { samplingRatePerMillion: 2_000_000 }, /0 to 1000000/),
  tracing('of too many, without a version', { apiVersion: '', samplingRatePerMillion: 2_000_000 }, /0 to 1000000/),
];
