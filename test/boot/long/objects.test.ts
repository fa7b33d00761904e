import { generateKeyPairSync } from 'node:crypto';
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { writeTree } from '../../../lib/rehearsal/machine/machine-image';
import { run, start, stop, until } from '../../../lib/rehearsal/processes';
import { sealedWorkspace } from '../../../lib/rehearsal/seal';
import { installTools } from '../../../lib/rehearsal/tools';
import { INVALID_OBJECTS, VALID_OBJECTS } from '../../support/object-cases';

/** The agent's, and a dry run so that no case sees another. */
const APPLY = ['apply', '--server-side', '--force-conflicts', '--validate=false', '--dry-run=server', '--filename=-'];
const ACCESS = ['--server=https://127.0.0.1:6443', '--insecure-skip-tls-verify', '--token=token'];

const folder = mkdtempSync(join(sealedWorkspace(), 'objects-'));
let servers, kubectl;

beforeAll(async () => {
  const tools = await installTools();
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  writeTree(folder, {
    key: privateKey.export({ type: 'sec1', format: 'pem' }),
    tokens: 'token,admin,1,system:masters',
  });
  const flags = [
    '--advertise-address=192.0.2.1',
    '--allow-privileged',
    `--cert-dir=${folder}`,
    '--etcd-servers=http://127.0.0.1:2379',
    '--service-account-issuer=https://example.com',
    `--service-account-key-file=${folder}/key`,
    `--service-account-signing-key-file=${folder}/key`,
    '--service-cluster-ip-range=100.64.0.0/13',
    `--token-auth-file=${folder}/tokens`,
  ];
  await run(['ip', 'link', 'set', 'lo', 'up']);
  servers = [
    start([...tools.etcd, `--data-dir=${folder}/etcd`, '--unsafe-no-fsync'], join(folder, 'etcd.log')),
    start([join(tools.kubernetes, 'kube-apiserver'), ...flags], join(folder, 'api.log')),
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
