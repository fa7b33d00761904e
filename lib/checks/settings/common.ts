/** The rules of the libraries that Kubernetes's programs share: logging, metrics, serving and the API's client. */
import { splitList } from '../../plan/flags';
import { OLDEST_MINOR } from '../../spec/cluster-spec';
import { kubernetesRelease } from '../releases';
import { between, each, oneOf, oneOff, type Relation, type Rules, takes, type ValueRule } from './rule';

/** The names of cipher suites are Go's, so etcd, whose help does not list them, takes the same as Kubernetes. */
export const cipherSuites: ValueRule = (value, settings) => {
  const names = settings.release.names.ciphers ?? kubernetesRelease(OLDEST_MINOR).names.ciphers ?? [];
  return each(oneOf(...names))(value, settings);
};

export const hasHttp2Cipher = (suites: string[]) =>
  suites.length === 0 || suites.some((suite) => /^TLS_ECDHE_(RSA|ECDSA)_WITH_AES_128_GCM_SHA256$/.test(suite));

export const HTTP2_CIPHER =
  'lacks the suite that HTTP/2 demands. Add TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256, and its ECDSA twin';

export const TRACE_ENDPOINT = 'a host and a port such as localhost:4317, with no http://';
export function isTraceEndpoint(text: string): boolean {
  if (text.includes('//')) return /^(dns|unix|unix-abstract):\/\//i.test(text);
  const [host = ''] = text.split('/');
  return !host.includes(':') || /(:\d*|\])$/.test(host);
}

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

const contentType: Relation = (settings) => {
  const type = settings.given('kube-api-content-type')?.value;
  if (!type || /^application\/(json|yaml|cbor|vnd\.kubernetes\.protobuf)(;|$)/i.test(type)) return;
  const rest = 'is a format that it cannot write to the API in. Give application/json, or remove it';
  settings.report('setting-breaks-boot', 'kube-api-content-type', rest);
};

/** Any other value sets the version that it reports. */
const version: Relation = (settings, context) => {
  if (!settings.text('version')?.startsWith('v')) oneOff('version')(settings, context);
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
  relations: [oneOff('help', 'write-config-to'), version, http2, logging, contentType],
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
