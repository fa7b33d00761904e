/** The rules of the libraries that Kubernetes's programs share: logging, metrics, serving and leader election. */
import { splitList } from '../../plan/flags';
import { OLDEST_MINOR } from '../../spec/cluster-spec';
import { kubernetesRelease } from '../releases';
import { between, each, oneOf, type Relation, type Rules, takes, type ValueRule } from './rule';

/** The names are Go's, so etcd, whose help does not list them, takes the same. */
export const cipherSuites: ValueRule = (value, settings) => {
  const names = settings.release.names.ciphers ?? kubernetesRelease(OLDEST_MINOR).names.ciphers ?? [];
  return each(oneOf(...names))(value, settings);
};

export const hasHttp2Cipher = (suites: string[]) =>
  suites.length === 0 || suites.some((suite) => /^TLS_ECDHE_(RSA|ECDSA)_WITH_AES_128_GCM_SHA256$/.test(suite));

export const HTTP2_CIPHER =
  'lacks the suite that HTTP/2 demands. Add TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256, and its ECDSA twin';

export const TRACE_ENDPOINT = 'a host and a port such as localhost:4317, with no http://';
export const isTraceEndpoint = (text: string) => !text.includes('//') || /^(dns|unix|unix-abstract):\/\//.test(text);

const http2: Relation = (settings) => {
  const isExempt = settings.text('tls-min-version') === 'VersionTLS13' || settings.isSet('disable-http2-serving');
  if (!isExempt && !hasHttp2Cipher(settings.list('tls-cipher-suites')))
    settings.conflict('tls-cipher-suites', HTTP2_CIPHER);
};

const logging: Relation = (settings) => {
  if (settings.text('logging-format') !== 'json') return;
  if (settings.isSet('vmodule'))
    settings.conflict('vmodule', 'works only with logs as text, and not as JSON. Remove it');
  if (settings.gate('LoggingBetaOptions') === false)
    settings.conflict(
      ['logging-format', 'feature-gates'],
      'needs the feature gate LoggingBetaOptions for JSON. Turn it on',
    );
};

const emulatedVersion: ValueRule = (value, settings) => {
  const { minor } = settings.release;
  const choices = [3, 2, 1, 0].map((back) => minor - back).filter((one) => one >= 31);
  return oneOf(...choices.map((one) => `1.${one}`))(value.replace(/^kube=|^v|(?<=\.\d+)\.0$/g, ''), settings);
};

export const component: Rules = {
  values: {
    'emulated-version': each(emulatedVersion),
    'logging-format': oneOf('text', 'json'),
    'requestheader-uid-headers': takes('a list with X-Remote-Uid in it', /^$|(^|,)x-remote-uid(,|$)/i),
    'show-hidden-metrics-for-version': (value, settings) =>
      oneOf('', `1.${settings.release.minor - 1}`)(value, settings),
    'tls-cipher-suites': cipherSuites,
    'tls-min-version': oneOf('', 'VersionTLS10', 'VersionTLS11', 'VersionTLS12', 'VersionTLS13'),
    'allow-metric-labels': takes('a list such as metric,label=value', /=/),
    'authorization-always-allow-paths': each(takes('paths with a * only at their end', /^[^*]*\*?$/)),
    v: between(0),
    vmodule: each(takes('a list such as pattern=4', /^[^=]+=\+?\d+$/)),
  },
  gates: {
    'log-json-info-buffer-size': 'LoggingAlphaOptions',
    'log-json-split-stream': 'LoggingAlphaOptions',
    'log-text-info-buffer-size': 'LoggingAlphaOptions',
    'log-text-split-stream': 'LoggingAlphaOptions',
    'requestheader-uid-headers': 'RemoteRequestHeaderUID',
  },
  relations: [http2, logging],
};

/** Only the programs that can be told of several components take a component's name before a gate. */
export const gatePrefixes = (areAllowed: boolean): Rules => ({
  values: {
    'feature-gates': (value) => {
      const prefixed = splitList(value).map((gate) => gate.startsWith('kube:'));
      const isWrong = prefixed.includes(true) && (prefixed.includes(false) || !areAllowed);
      return isWrong && 'cannot have kube: before these gates. Leave it out';
    },
  },
});

const LEASE = 'leader-elect-lease-duration';
const RENEW = 'leader-elect-renew-deadline';
const RETRY = 'leader-elect-retry-period';
/** client-go waits up to this many retry periods between two tries. */
const JITTER = 1.2;

const electionTimes: Relation = (settings) => {
  const [lease = NaN, renew = NaN, retry = NaN] = [LEASE, RENEW, RETRY].map((name) => settings.number(name) || NaN);
  if (renew >= lease) {
    const rest = `must be shorter than ${settings.describe(LEASE)}. Change both`;
    settings.conflict([RENEW, LEASE], rest);
  } else if (renew <= retry * JITTER) {
    settings.conflict([RENEW, RETRY], `must be over ${JITTER} times ${settings.describe(RETRY)}. Change both`);
  }
};

export const leaderElection: Rules = {
  values: { 'leader-elect-resource-lock': oneOf('leases') },
  relations: [electionTimes],
};
