import * as cdk from 'aws-cdk-lib';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import ts from 'typescript';
import * as library from '../lib';
import { addCluster } from '../lib/constructs/app';
import { PORTS } from '../lib/protocol/conventions';
import { CODES } from '../lib/spec/codes';
import { clusterSchema } from '../lib/spec/schema';
import { findingsOf, project } from './support/projects';

const read = (path) => readFileSync(path, 'utf8');
const blocksOf = (page, language) => read(page).match(new RegExp(`(?<=\`{3}${language}\n)[^]*?(?=\`{3})`, 'g'));

test('the page of checks has every code, with its severity', () => {
  const rows = [...read('docs/checks.md').matchAll(/^\| `([\w-]+)` \| (\w+) \|/gm)];
  expect(Object.fromEntries(rows.map(([, code, severity]) => [code, severity]))).toEqual(CODES);
});

test('the page of configuration names every key', () => {
  const words = new Set(read('docs/configuration.md').match(/\w+/g));
  const keys = [clusterSchema, ...Object.values(clusterSchema.definitions)].flatMap(({ properties = {} }) =>
    Object.keys(properties),
  );
  expect(keys.filter((key) => !words.has(key))).toEqual([]);
});

test('its example is accepted, once the files that it names are there', () => {
  const [, example] = /```yaml\n([^`]*)```/.exec(read('docs/configuration.md'));
  const files = {
    'policies/a': 'a',
    'kms-plugin.yaml': read('test/golden/encryption/kms-plugin.yaml'),
    'shipper.service': '[Service]\nExecStart=/usr/bin/shipper',
  };
  expect(findingsOf(`${example}workers: [{ name: general }]`, files)).toEqual([]);
});

test('every link leads to a page and a heading', () => {
  const pages = [
    'README.md',
    'CONTRIBUTING.md',
    ...readdirSync('docs').flatMap((name) => (name.endsWith('.md') ? join('docs', name) : [])),
  ];
  const anchorsOf = (page) =>
    [...read(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w ]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = pages.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https:)([^)#]*)(?:#([^)]*))?\)/g)].filter(([, file, anchor]) => {
      const target = file ? join(dirname(page), file) : page;
      return !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor));
    }),
  );
  expect(broken.map(([link]) => link)).toEqual([]);
});

test('the page of ports has every port, and the page of the boot every unit', () => {
  expect(Object.values(PORTS).filter((port) => !read('docs/ports.md').includes(String(port)))).toEqual([]);
  const units = readdirSync('assets/units').flatMap((name) => /^kubeseed-\w+/.exec(name) ?? []);
  expect(units.filter((unit) => !read('docs/boot.md').includes(`| \`${unit}\` |`))).toEqual([]);
});

test.each(['docs/volumes.md', 'docs/load-balancers.md'])('the recipes of %s are accepted as manifests', (page) => {
  const [switches, ...recipes] = blocksOf(page, 'yaml');
  const cluster = `${switches}  manifests: [recipes.yaml]\nworkers: [{ name: general }]`;
  expect(recipes).not.toEqual([]);
  expect(findingsOf(cluster, { 'recipes.yaml': recipes.join('---\n') })).toEqual([]);
});

test('a cluster that moves from YAML to constructs keeps every resource, but those that serve a first deploy', () => {
  const resourcesOf = (app) =>
    app.synth().stacks.map(({ stackName, template }) => [stackName, Object.entries(template.Resources)]);
  const [[yaml], [code]] = ['yaml', 'ts'].map((language) => blocksOf('docs/constructs.md', language));

  const config = join(project({ 'cluster.yaml': yaml }), 'cluster.yaml');
  const context = { '@aws-cdk/core:defaultCrossStackReferences': 'strong', config };
  const fromYaml = new cdk.App({ outdir: project(), context });
  addCluster(fromYaml);
  const script = ts.transpile(code, { module: ts.ModuleKind.CommonJS, target: ts.ScriptTarget.ES2022 });
  const load = (name) => (name === 'cdk-kubeseed' ? library : cdk);
  const fromCode = new Function('require', 'exports', `${script}\nreturn app;`)(load, {});

  // Metadata names the outline, which has the options as they were given.
  const comparable = (stacks) =>
    stacks.map(([name, resources]) => [
      name,
      resources.flatMap(([id, { Type, Properties }]) => (id.startsWith('SecondTry') ? [] : [{ id, Type, Properties }])),
    ]);
  expect(comparable(resourcesOf(fromCode))).toEqual(comparable(resourcesOf(fromYaml)));
});
