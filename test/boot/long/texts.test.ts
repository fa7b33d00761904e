/** The real API server exits on just those files for whose text the checks give an error. */
import { generateKeyPairSync } from 'node:crypto';
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { run, start, stop, until } from '../../../lib/rehearsal/processes';
import { sealedWorkspace } from '../../../lib/rehearsal/seal';
import { installTools } from '../../../lib/rehearsal/tools';
import { certificates } from '../../support/certificates';
import { textCases } from '../../support/text-cases';

const workspace = mkdtempSync(join(sealedWorkspace(), 'texts-'));
const [KEY, FILE] = [join(workspace, 'key'), join(workspace, 'file')];
const FLAGS = [
  '--etcd-servers=http://127.0.0.1:2379',
  '--advertise-address=192.0.2.1',
  '--service-account-issuer=https://a.example.com',
  `--service-account-key-file=${KEY}`,
  `--service-account-signing-key-file=${KEY}`,
  `--cert-dir=${workspace}`,
  '--audit-log-path=-',
];
let tools, etcd, pem;

beforeAll(async () => {
  [tools, pem] = [await installTools(), await certificates()];
  writeFileSync(
    KEY,
    generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ type: 'pkcs1', format: 'pem' }),
  );
  await run(['ip', 'link', 'set', 'lo', 'up']);
  etcd = start([...tools.etcd, `--data-dir=${workspace}/etcd`, '--unsafe-no-fsync'], join(workspace, 'etcd.log'));
  await until('etcd', async () => (await fetch('http://127.0.0.1:2379/health')).ok);
});

afterAll(() => stop(etcd));

test.each(textCases({ root: '', key: '' }).map(([name], index) => [name, index]))('%s', async (_, index) => {
  const [, flag, content, finding] = textCases(pem)[index];
  writeFileSync(FILE, content);
  const log = join(workspace, `${index}.log`);
  const server = start([join(tools.kubernetes, 'kube-apiserver'), ...FLAGS, `--${flag}=${FILE}`], log);
  const outcome = await until('a verdict', () =>
    server.exitCode === null ? readFileSync(log, 'utf8').includes('Serving securely') && 'starts' : 'exits',
  ).finally(() => stop(server));

  const expected = finding?.source.startsWith('^error') ? 'exits' : 'starts';
  const lastWords = outcome === expected ? '' : readFileSync(log, 'utf8').slice(-500);
  expect({ outcome, lastWords }).toEqual({ outcome: expected, lastWords: '' });
});
