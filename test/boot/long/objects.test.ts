import { join } from 'node:path';
import { run, start, stop, until } from '../../../lib/rehearsal/processes';
import { installTools } from '../../../lib/rehearsal/tools';
import { bareApiServer, startEtcd, TOKEN } from '../../../scripts/bare-api-server';
import { INVALID_OBJECTS, VALID_OBJECTS } from '../../support/object-cases';

/** The agent's, and a dry run so that no case sees another. */
const APPLY = ['apply', '--server-side', '--force-conflicts', '--validate=false', '--dry-run=server', '--filename=-'];
const ACCESS = ['--server=https://127.0.0.1:6443', '--insecure-skip-tls-verify', `--token=${TOKEN}`];

const { folder, flags } = bareApiServer();
let servers, kubectl;

beforeAll(async () => {
  const tools = await installTools();
  const more = ['--allow-privileged', '--service-cluster-ip-range=100.64.0.0/13'];
  servers = [
    await startEtcd(tools.etcd, folder),
    start([join(tools.kubernetes, 'kube-apiserver'), ...flags, ...more], join(folder, 'api.log')),
  ];
  kubectl = (words, input) =>
    run([join(tools.kubernetes, 'kubectl'), ...ACCESS, ...words], { input, env: { HOME: folder } });
  await until('the API server', () => kubectl(['get', '--raw=/readyz']));
});

afterAll(() => Promise.all(servers.map(stop)));

test.each(INVALID_OBJECTS.map(([, object]) => JSON.stringify(object)))('the real apply refuses %s', async (object) => {
  await expect(kubectl(APPLY, object)).rejects.toThrow(/failed: (error|Error from server|unable to|The .* is invalid)/);
});

test.each(VALID_OBJECTS.map((object) => JSON.stringify(object)))('the real apply takes %s', async (object) => {
  expect(await kubectl(APPLY, object)).toContain('serverside-applied');
});
