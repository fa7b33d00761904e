import { flagCases } from './inputs';

const flags = flagCases('etcd');
const variables = (name, env, given, refusal) => [name, { etcd: { env, flags: given } }, {}, refusal];

export const ETCD = [
  flags('flags with rules of their own', {
    'auto-compaction-retention': '1h',
    'cipher-suites': 'TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256',
    'election-timeout': '2500',
    'heartbeat-interval': '500',
    'log-level': 'WARN',
    'log-outputs': 'stderr,/var/log/etcd.log',
  }),
  flags('a rotated log in a folder that it makes', {
    'enable-log-rotation': 'true',
    'log-outputs': '/var/log/etcd/log',
  }),
  flags('rotation without a file', { 'enable-log-rotation': 'true' }, /exactly one file/),
  flags('the default among other outputs', { 'log-outputs': 'default,stdout' }, /among other outputs/),
  flags('a retention in days', { 'auto-compaction-retention': '1d' }, /whole number or a duration/),
  flags('suites for TLS 1.3', { 'tls-min-version': 'TLS1.3', 'cipher-suites': 'TLS_AES_128_GCM_SHA256' }, /TLS 1.3/),
  flags('a highest version below the lowest', { 'tls-min-version': 'TLS1.3', 'tls-max-version': 'TLS1.2' }, /is below/),
  flags('only long keys', { 'cipher-suites': 'TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384' }, /HTTP\/2/),
  flags('metrics at a name', { 'listen-metrics-urls': 'http://etcd.example.com:2381' }, /an IP address/),
  flags("metrics on the clients' port", { 'listen-metrics-urls': 'http://127.0.0.1:2379' }, /port-conflict/),
  flags('metrics on every address', { 'listen-metrics-urls': 'http://[::]:2381,http://localhost:2382' }),
  flags(
    'rotation that is not JSON',
    { 'enable-log-rotation': 'true', 'log-outputs': '/var/log/a', 'log-rotation-config-json': '{' },
    /takes JSON/,
  ),
  flags('signed tokens without a method', { 'auth-token': 'jwt' }, /jwt with its options/),
  flags('metrics at a path', { 'listen-metrics-urls': 'http://127.0.0.1:2381/metrics' }, /no path/),
  flags('kept checkpoints of none', { 'experimental-enable-lease-checkpoint-persist': 'true' }, /Set both/),
  variables(
    'a variable of the wrong type',
    { ETCD_QUOTA_BACKEND_BYTES: '8G' },
    {},
    /ETCD_QUOTA_BACKEND_BYTES takes a whole/,
  ),
  variables(
    'a variable against a default',
    { ETCD_HEARTBEAT_INTERVAL: '500' },
    {},
    /ETCD_HEARTBEAT_INTERVAL must be a fifth/,
  ),
  variables('a variable that goes with a flag', { ETCD_HEARTBEAT_INTERVAL: '500' }, { 'election-timeout': '5000' }),
  variables('a variable for a flag of the user', { ETCD_MAX_WALS: '9' }, { 'max-wals': '9' }, /is set too/),
  variables('a variable for no flag', { ETCD_MAX_WAL: '9' }, {}),
];
