/**
 * Each folder of test/golden is one feature: a cluster.yaml, and in expected/ every file that differs from those of
 * the smallest cluster. Run with UPDATE_GOLDEN=1 to write them again, and read the diff.
 */
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { loadPlan } from '../../lib/cli/load';
import { withAddonListing } from '../../lib/plan/addons/listing';
import { preview } from '../../lib/protocol/content';
import { PATHS } from '../../lib/protocol/conventions';

const GOLDEN = join(__dirname, '../golden');

function treeOf(feature) {
  const plan = loadPlan(join(GOLDEN, feature, 'cluster.yaml'));
  const files = withAddonListing(plan.workers[0] ?? plan.apiServers ?? plan.masters);
  const rows = files.map(
    ({ path, mode, uid, gid, live }) => `${path} ${mode} ${uid}:${gid}${live ? ` live:${live}` : ''}`,
  );
  // Certificates, keys and downloads are a placeholder each, and are in the listing.
  const texts = files.map(({ path, content }) => [path.slice(1), preview(content).toString()]);
  const worthReading = texts.filter(
    ([path, text]) => `/${path}` !== PATHS.agentScript && !/^(<kubeseed:[^>]*>)+\n?$/.test(text),
  );
  return { rows: rows.sort(), texts: Object.fromEntries(worthReading) };
}

function expectedTree(feature) {
  const { rows, texts } = treeOf(feature);
  const base = feature === 'smallest' ? { rows: [], texts: {} } : treeOf('smallest');
  const listing = [
    ...base.rows.filter((row) => !rows.includes(row)).map((row) => `- ${row}\n`),
    ...rows.filter((row) => !base.rows.includes(row)).map((row) => `+ ${row}\n`),
  ];
  return {
    'files.txt': listing.join(''),
    ...Object.fromEntries(Object.entries(texts).filter(([path, text]) => base.texts[path] !== text)),
  };
}

test.each(readdirSync(GOLDEN))('%s gives its golden files', (feature) => {
  const folder = join(GOLDEN, feature, 'expected');
  const tree = expectedTree(feature);
  if (process.env.UPDATE_GOLDEN) {
    rmSync(folder, { recursive: true, force: true });
    for (const [path, text] of Object.entries(tree)) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), text);
    }
  }
  const paths = existsSync(folder)
    ? readdirSync(folder, { recursive: true }).filter((path) => statSync(join(folder, path)).isFile())
    : [];
  expect(tree).toEqual(Object.fromEntries(paths.map((path) => [path, readFileSync(join(folder, path), 'utf8')])));
});
