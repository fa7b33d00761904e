import { posix } from 'node:path';
import { PORTS } from '../../protocol/conventions';
import { isDuration } from '../notations';
import { cipherSuites, hasHttp2Cipher, HTTP2_CIPHER } from './common';
import { between, each, listens, oneOf, type Relation, type Rules, takes, usedWith } from './rule';

const TLS_VERSIONS = ['', 'TLS1.2', 'TLS1.3'];
const STREAMS = ['default', 'stdout', 'stderr', 'systemd/journal'];

const urls = each(
  takes(
    'URLs such as http://127.0.0.1:2381, with an IP address, a port and no path',
    /^(https?:\/\/(localhost|[\d.]*|\[[\da-f:]+\]):\d+|unixs?:\/\/\S+)$/i,
  ),
);

/** A pattern that a peer's or a client's certificate must match. Ours are issued for each master and each client. */
const certificateNames: Relation = (settings) => {
  for (const name of ['peer-cert-allowed-cn', 'peer-cert-allowed-hostname', 'client-cert-allowed-hostname']) {
    if (settings.isSet(name))
      settings.report('setting-doubtful', name, 'may shut out the other masters or the API server. Remove it');
  }
};

function isJson(text: string): boolean {
  try {
    return Boolean(JSON.parse(text));
  } catch {
    return false;
  }
}

const heartbeat: Relation = (settings) => {
  const [beat, timeout] = ['heartbeat-interval', 'election-timeout'];
  if (5 * settings.number(beat) > settings.number(timeout))
    settings.conflict([beat, timeout], `must be a fifth of ${settings.describe(timeout)} at most. Change both`);
};

const tls: Relation = (settings) => {
  const suites = settings.list('cipher-suites');
  if (settings.text('tls-min-version') !== 'TLS1.3') {
    if (!hasHttp2Cipher(suites)) settings.conflict('cipher-suites', HTTP2_CIPHER);
  } else if (settings.text('tls-max-version') === 'TLS1.2') {
    settings.conflict('tls-max-version', `is below ${settings.describe('tls-min-version')}. Remove it`);
  } else if (suites.length > 0) {
    settings.conflict('cipher-suites', 'cannot be chosen for TLS 1.3. Remove it');
  }
};

const logOutputs: Relation = (settings, { node }) => {
  const outputs = settings.list('log-outputs');
  const files = outputs.filter((one) => !STREAMS.includes(one));
  if (outputs.length > 1 && outputs.includes('default'))
    settings.conflict('log-outputs', 'cannot have default among other outputs. Write stderr');
  if (settings.isOn('enable-log-rotation')) {
    // The library that rotates makes the folder.
    if (files.length !== 1)
      settings.conflict('enable-log-rotation', 'needs exactly one file in --log-outputs. Name one');
    return;
  }
  for (const folder of files.map((file) => posix.dirname(posix.resolve('/', file)))) {
    if (node.isProvided(folder) || node.fileBelow(folder)) continue;
    const rest = `names a file in ${folder}, a folder that nothing makes. Write to /var/log, or list it in providedPaths`;
    settings.report('flag-file-missing', 'log-outputs', rest);
  }
};

/** etcd exits if it gets one setting both ways. */
const variables: Relation = (settings) => {
  const flags = settings.all.filter(({ source }) => source === 'flag').map(({ name }) => name);
  for (const setting of settings.all.filter(({ source, name }) => source === 'variable' && flags.includes(name))) {
    const message = `${settings.subject(setting)} stands for --${setting.name}, which is set too. Give it under etcd.flags.`;
    settings.say('flags-conflict', setting.key, message);
  }
};

/** Settings that would break the cluster. The plan refuses them as flags, and this catches them as variables. */
const dangers: Relation = (settings) => {
  const given = (...names: string[]) => names.filter((name) => settings.isSet(name));
  for (const name of given('config-file', 'force-new-cluster', 'discovery', 'discovery-srv'))
    settings.report('setting-breaks-boot', name, 'would keep the masters from forming one cluster. Remove it');
  for (const name of given('wal-dir', 'unsafe-no-fsync'))
    settings.report('setting-doubtful', name, 'can lose data when a master is replaced. Remove it');
  for (const name of given('initial-cluster', 'initial-cluster-state'))
    settings.report('input-ignored', name, 'is overridden on the node, which knows the members. Remove it');
};

const gateway: Relation = (settings) => {
  if (settings.isOn('enable-grpc-gateway', 'true') === false)
    settings.report(
      'setting-breaks-boot',
      'enable-grpc-gateway',
      'must stay on, since the node asks etcd for quorum that way',
    );
};

const leaseCheckpoints: Relation = (settings) => {
  const [persist, enable] = ['experimental-enable-lease-checkpoint-persist', 'experimental-enable-lease-checkpoint'];
  if (settings.isOn(persist) && settings.isOn(enable) === false)
    settings.conflict(persist, `needs --${enable}. Set both`);
};

export const etcd: Rules = {
  values: {
    'auth-token': takes('simple, or jwt with its options', /^(simple(,.*)?|jwt,(.*,)?sign-method=.*|)$/),
    'auto-compaction-mode': (value, settings) =>
      oneOf('periodic', 'revision', ...(settings.release.minor < 6 ? [''] : []))(value, settings),
    'auto-compaction-retention': takes(
      'a whole number or a duration',
      (value) => /^\d*$/.test(value) || isDuration(value),
    ),
    'cipher-suites': cipherSuites,
    'discovery-fallback': oneOf('proxy', 'exit'),
    'election-timeout': between(1, 50_000),
    'listen-client-http-urls': urls,
    'listen-metrics-urls': urls,
    'log-format': oneOf('json', 'console'),
    'log-level': (value, settings) =>
      oneOf('', 'debug', 'info', 'warn', 'error', 'dpanic', 'panic', 'fatal')(value.toLowerCase(), settings),
    'log-rotation-config-json': usedWith('enable-log-rotation', takes('JSON', isJson)),
    logger: oneOf('zap'),
    'tls-max-version': oneOf(...TLS_VERSIONS),
    'tls-min-version': oneOf(...TLS_VERSIONS),
    'v2-deprecation': oneOf('not-yet', 'write-only', 'write-only-drop-data', 'write-only-skip-check', 'gone'),
  },
  relations: [
    variables,
    heartbeat,
    tls,
    logOutputs,
    leaseCheckpoints,
    dangers,
    gateway,
    certificateNames,
    listens('listen-metrics-urls', PORTS.etcdMetrics),
    listens('listen-client-http-urls'),
  ],
};
