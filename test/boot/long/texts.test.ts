/** The real API server exits on just those files for whose text the checks give an error. */
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { start, stop, until } from '../../../lib/rehearsal/processes';
import { installTools } from '../../../lib/rehearsal/tools';
import { bareApiServer, startEtcd } from '../../../scripts/bare-api-server';
import { certificates } from '../../support/certificates';
import { textCases } from '../../support/text-cases';

const { folder, flags } = bareApiServer();
const FILE = join(folder, 'file');
const FLAGS = [...flags, '--audit-log-path=-'];
let tools, etcd, pem;

beforeAll(async () => {
  [tools, pem] = [await installTools(), await certificates()];
  etcd = await startEtcd(tools.etcd, folder);
});

afterAll(() => stop(etcd));

test.each(textCases({ root: '', key: '' }).map(([name], index) => [name, index]))('%s', async (_, index) => {
  const [, flag, content, finding] = textCases(pem)[index];
  writeFileSync(FILE, content);
  const log = join(folder, `${index}.log`);
  const server = start([join(tools.kubernetes, 'kube-apiserver'), ...FLAGS, `--${flag}=${FILE}`], log);
  const outcome = await until('a verdict', () =>
    server.exitCode === null ? readFileSync(log, 'utf8').includes('Serving securely') && 'starts' : 'exits',
  ).finally(() => stop(server));

  const expected = finding?.source.startsWith('^error') ? 'exits' : 'starts';
  const lastWords = outcome === expected ? '' : readFileSync(log, 'utf8').slice(-500);
  expect({ outcome, lastWords }).toEqual({ outcome: expected, lastWords: '' });
});
