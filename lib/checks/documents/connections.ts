/** The API server's files on where it connects to: its egress proxies, and the collector of its traces. */
import { isMapping, type Mapping, selectMappings } from '../../spec/data';
import type { Key } from '../../spec/findings';
import { textAt } from '../pod-view';
import { isTraceEndpoint, TRACE_ENDPOINT } from '../settings/common';
import type { DocumentKind, Judge } from './judge';

export const egressSelector: DocumentKind = {
  kind: 'EgressSelectorConfiguration',
  apiVersions: ['apiserver.k8s.io/v1beta1', 'apiserver.k8s.io/v1alpha1'],

  rules(configuration, judge) {
    const taken = new Set<string>();
    judge.each(configuration, 'egressSelections.*', (selection, at) => {
      judge.require(selection, at, 'name', 'connection');
      const name = egressName(textAt(selection, 'name'));
      judge.choose({ name }, at, 'name', ['cluster', 'controlplane', 'etcd']);
      if (name && taken.has(name)) judge.invalid('stands twice. Keep one', [...at, 'name']);
      taken.add(name);
      judge.each(selection, 'connection', (connection, where) => judgeConnection(connection, where, judge), at);
    });
  },
};

/** The API server takes a name in any case, but controlplane's former name only in lower case. */
const egressName = (given: string) => (given === 'master' ? 'controlplane' : given.toLowerCase());

function judgeConnection(connection: Mapping, at: Key, judge: Judge): void {
  const protocol = textAt(connection, 'proxyProtocol');
  judge.require(connection, at, 'proxyProtocol');
  judge.choose(connection, at, 'proxyProtocol', ['Direct', 'HTTPConnect', 'GRPC']);

  const [[tcp], [uds]] = [selectMappings(connection, 'transport.tcp'), selectMappings(connection, 'transport.uds')];
  if (protocol === 'Direct' && isMapping(connection.transport))
    judge.invalid('is Direct, so it takes no transport', at);
  if (protocol === 'HTTPConnect' && !tcp === !uds) judge.invalid('needs a transport with either tcp or uds', at);
  if (protocol === 'GRPC' && (tcp ?? !uds)) judge.invalid('is GRPC, so it needs a transport with uds alone', at);
  if (uds) judge.require(uds, [...at, 'transport', 'uds'], 'udsName');
  if (!tcp) return;

  // The API server's validation allows http://, and the server then crashes for want of a client certificate.
  const [where, [tls = {}]] = [[...at, 'transport', 'tcp'], selectMappings(tcp, 'tlsConfig')];
  if (textAt(tcp, 'url').startsWith('https://')) judge.require(tls, [...where, 'tlsConfig'], 'clientCert', 'clientKey');
  else judge.invalid('needs a url that starts with https://', where);
}

export const tracing: DocumentKind = {
  kind: 'TracingConfiguration',
  mayOmit: ['apiVersion', 'kind'],
  apiVersions: ['v1', 'v1beta1', 'v1alpha1'].map((version) => `apiserver.config.k8s.io/${version}`),

  rules(configuration, judge) {
    const rate = Number(configuration.samplingRatePerMillion);
    if (rate < 0 || rate > 1_000_000) judge.invalid('takes 0 to 1000000', ['samplingRatePerMillion']);
    if (!isTraceEndpoint(textAt(configuration, 'endpoint'))) judge.invalid(`takes ${TRACE_ENDPOINT}`, ['endpoint']);
  },
};
