import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { addCluster } from '../../lib/constructs/app';
import { readAssembly } from '../../lib/rehearsal/stack/assembly';
import { assemblyOf, runCli } from '../support/cli';
import { project } from '../support/projects';

const SHOP = readFileSync('test/kops/shop.yaml', 'utf8');

async function importFrom(files, ...options) {
  const cwd = project(files);
  const sources = Object.keys(files).filter((name) => !name.startsWith('out/'));
  const result = await runCli(['import', ...sources, '--out', 'out', ...options], { cwd });
  return { ...result, cwd, read: (name) => readFileSync(join(cwd, 'out', name), 'utf8') };
}

test('it writes a cluster that passes the checks and synthesizes, and keeps its report beside it', async () => {
  const { status, stdout, cwd, read } = await importFrom({ 'kops.yaml': SHOP });
  expect(stdout).toMatch(/out\/cluster.yaml is accepted.\n$/);
  expect(status).toBe(0);
  expect(stdout).toMatch(/^Not supported:[^]*^ {2}kops.yaml:\d+:3 spec.sshAccess\n {6}Nodes have no SSH/m);
  expect(stdout).toContain(read('import-report.txt'));
  const assembly = assemblyOf(addCluster, { config: join(cwd, 'out/cluster.yaml') });
  expect(readAssembly(assembly)).toHaveLength(2);
});

test('a file for each object, and the list that kops writes as JSON, give the same', async () => {
  const texts = SHOP.split('\n---\n');
  const [whole, apart, json] = await Promise.all([
    importFrom({ 'kops.yaml': SHOP }),
    importFrom(Object.fromEntries(texts.map((text, index) => [`${index}.yaml`, text]))),
    importFrom({ 'kops.json': JSON.stringify(parseAllDocuments(SHOP).map((one) => one.toJS())) }),
  ]);
  expect([apart.read('cluster.yaml'), json.read('cluster.yaml')]).toEqual(Array(2).fill(whole.read('cluster.yaml')));
});

test('a version that is too old is kept, and a finding says to move on', async () => {
  const { status, stdout, read } = await importFrom({ 'kops.yaml': SHOP.replace('1.34.3', '1.27.4') }, '--json');
  const { files, settings, findings } = JSON.parse(stdout);
  expect(status).toBe(1);
  expect(read('cluster.yaml')).toContain('kubernetesVersion: 1.27.4');
  expect(findings).toMatchObject([{ code: 'version-unsupported', at: 'out/cluster.yaml:2:1' }]);
  expect(files).toContain('units/mark.service');
  expect(settings).toContainEqual(
    expect.objectContaining({ setting: 'spec.networkID', status: 'carried over', to: 'network.vpcId' }),
  );
});

test('it overwrites nothing', async () => {
  const { status, stderr, cwd } = await importFrom({ 'kops.yaml': SHOP, 'out/units/mark.service': 'mine' });
  expect([status, stderr]).toEqual([1, expect.stringContaining('already has units/mark.service')]);
  expect(readdirSync(join(cwd, 'out'))).toEqual(['units']);
});

test.each([
  [
    'a template',
    'kind: Cluster\nspec:\n{{ range .zones }}\n  - a\n',
    /kops.yaml:\d+:\d+ error yaml-invalid[^]*kops toolbox template/,
  ],
  ['a key that stands twice', `${SHOP}kind: Cluster\n`, /kops.yaml:\d+:1 error yaml-invalid/],
  ['an empty file', '', /There is no kops Cluster in kops.yaml/],
])('%s is refused, and nothing is written', async (_, text, message) => {
  const { status, stderr, cwd } = await importFrom({ 'kops.yaml': text });
  expect([status, stderr, readdirSync(cwd)]).toEqual([1, expect.stringMatching(message), ['kops.yaml']]);
});
