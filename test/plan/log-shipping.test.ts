import { documentAt, expectFindings, fileOf, planOf, textAt } from '../support/projects';

const UNIT = '/etc/systemd/system/kubeseed-shipper.service';
const NODES = { apiServers: {}, workers: [{ name: 'general' }] };

const logsOf = (node) => documentAt(node, '/etc/kubeseed/agent.json').logs;
const typesOf = (node) => logsOf(node)?.map(({ type }) => type);

test('each kind of node sends the logs that it has, and workers none unless asked', () => {
  const { masters, apiServers, workers } = planOf({ ...NODES, logging: {} });
  expect(typesOf(masters).join(' ')).toBe(
    'audit apiServer authenticator controllerManager scheduler cloudController etcd journal',
  );
  expect(typesOf(apiServers)).toEqual(['audit', 'apiServer', 'authenticator', 'journal']);
  expect(typesOf(workers[0])).toBeUndefined();
  expect(typesOf(planOf({ ...NODES, logging: { types: ['workerJournal'] } }).workers[0])).toEqual(['workerJournal']);
});

test.each([[undefined], [{ types: [] }]])(
  'with logging as %j, a node has no shipper and no right to logs',
  (logging) => {
    const { masters } = planOf({ logging });
    expect(fileOf(masters, UNIT)).toBeUndefined();
    expect(JSON.stringify(masters.aws.statements)).not.toContain('logs');
  },
);

test('neither the order of the types nor the retention changes a node', () => {
  const filesWith = (logging) => planOf({ logging }).masters.files;
  expect(filesWith({ types: ['etcd', 'audit', 'etcd'], retention: '7d' })).toEqual(
    filesWith({ types: ['audit', 'etcd'] }),
  );
});

test.each([
  [{ audit: { logPath: '/var/log/a/own.json' } }],
  [{ apiServer: { flags: { 'audit-log-path': '/var/log/a/own.json' } } }],
])('the audit log is read where %j puts it', (options) => {
  const [{ source }] = logsOf(planOf({ ...options, logging: {} }).masters);
  expect(source).toEqual({ kind: 'audit', path: '/var/log/a/own.json' });
});

test('the shipper goes through the proxy, and restarts with its configuration', () => {
  const { masters } = planOf({ logging: {}, proxy: { url: 'http://proxy.example.com:3128' } });
  expect(textAt(masters, UNIT)).toContain('Environment=HTTPS_PROXY=http://proxy.example.com:3128');
  const { units } = documentAt(masters, '/etc/kubeseed/programs.json');
  expect(units.find(({ name }) => UNIT.endsWith(name)).reads).toContain('/etc/kubeseed/agent.json');
});

expectFindings([
  ['a retention that CloudWatch has', { logging: { retention: '731d' } }],
  ['the same in hours', { logging: { retention: '72h' } }],
  ['no end to the retention', { logging: { retention: 'forever' } }],
  [
    'a retention that CloudWatch lacks',
    { logging: { retention: '45d' } },
    {},
    /value-invalid: logging.retention must be one of 1d, 3d, .* 3653d or forever, but it is "45d"/,
  ],
  ['a retention without a unit', 'logging: { retention: 90 }', {}, /value-invalid: logging.retention must be one of/],
  ['an unknown type', { logging: { types: ['api'] } }, {}, /logging.types\[0\] must be one of audit, apiServer, /],
  ['an audit log with no file', { logging: {}, audit: { logPath: '-' } }, {}, /keys-conflict: .*leave audit out/],
  ['the same, if it is not sent', { logging: { types: ['apiServer'] }, audit: { logPath: '-' } }],
]);
