import { mkdirSync, mkdtempSync, readFileSync } from 'node:fs';
import { request } from 'node:https';
import { dirname, join } from 'node:path';
import { Publisher } from '../../../lib/deploy/publisher';
import { planCluster } from '../../../lib/plan/plan-cluster';
import { writeTree } from '../../../lib/rehearsal/machine/machine-image';
import { run, start, stop, until } from '../../../lib/rehearsal/processes';
import { sealedWorkspace } from '../../../lib/rehearsal/seal';
import { installTools } from '../../../lib/rehearsal/tools';
import { readClusterFile } from '../../../lib/spec/cluster-file';
import { resolveSpec } from '../../../lib/spec/cluster-spec';
import { Findings } from '../../../lib/spec/findings';
import { parseRevision } from '../../../lib/store/index-format';
import { CASES } from '../../support/api-server-cases';
import { clusterFile, containerOf } from '../../support/projects';
import { services } from '../../support/services';

const ADDRESS = '192.0.2.1';
const aws = services();
const workspace = mkdtempSync(join(sealedWorkspace(), 'api-'));
let tools, etcd;

beforeAll(async () => {
  tools = await installTools();
  await run(['ip', 'link', 'set', 'lo', 'up']);
  etcd = start([...tools.etcd, `--data-dir=${workspace}/etcd`, '--unsafe-no-fsync'], join(workspace, 'etcd.log'));
  await until('etcd', async () => (await fetch('http://127.0.0.1:2379/health')).ok);
});

afterAll(() => stop(etcd));

/** Publishes the plan whatever the checks think of it, and writes its files below a folder. */
async function install(cluster, files, root) {
  const [file, findings] = [clusterFile(cluster, files), new Findings()];
  const { masters } = planCluster(
    resolveSpec(readClusterFile(file, findings).options, findings),
    dirname(file),
    findings,
  );
  const seed = {
    ...masters,
    files: masters.files.filter(({ path }) => /^\/(etc\/kubernetes\/(?!manifests)|opt\/a)/.test(path)),
  };
  const publisher = new Publisher(seed, { Slot: 'master-0', Values: new Proxy({}, { get: () => ADDRESS }) }, aws);
  const { digest } = await publisher.publishRevision();
  const index = aws.store.objects.get(`v1/nodes/masters/revisions/${digest}`);
  await publisher.publishLiveSets();

  const live = aws.store.objects.get('v1/nodes/masters/live/master-0/certificates').toString();
  writeTree(root, {
    ...Object.fromEntries(
      [...parseRevision(index.toString())].map(([path, { key }]) => [path, aws.store.objects.get(key)]),
    ),
    ...Object.fromEntries(
      [...live.matchAll(/ base64:(\S*) (.*)/g)].map(([, data, path]) => [path, Buffer.from(data, 'base64')]),
    ),
  });
  mkdirSync(join(root, 'var/log/kubernetes/audit'), { recursive: true });
  return containerOf(masters).args;
}

const isReady = () =>
  new Promise((resolve) => {
    request('https://127.0.0.1:6443/readyz', { rejectUnauthorized: false, agent: false }, ({ statusCode }) =>
      resolve(statusCode === 200),
    )
      .on('error', () => resolve(false))
      .end();
  });

test.each(CASES.map(([name, cluster, files, refusal]) => [refusal ? 'rejects' : 'starts with', name, cluster, files]))(
  'the real kube-apiserver %s %s',
  async (verdict, _, cluster, files) => {
    const root = mkdtempSync(join(workspace, 'case-'));
    const args = (await install(cluster, files, root))
      .filter((flag) => !flag.startsWith('--etcd-'))
      .map((flag) => flag.replace('=/', `=${root}/`).replace(/<kubeseed:.*>/, ADDRESS));
    const log = join(root, 'log');
    const server = start(
      [join(tools.kubernetes, 'kube-apiserver'), ...args, '--etcd-servers=http://127.0.0.1:2379'],
      log,
    );

    const outcome = await until(
      'a verdict',
      async () => (server.exitCode === null ? (await isReady()) && 'starts with' : 'rejects'),
      60,
    ).finally(() => stop(server));
    expect({ outcome, log: outcome === verdict ? '' : readFileSync(log, 'utf8').slice(-500) }).toEqual({
      outcome: verdict,
      log: '',
    });
  },
);
