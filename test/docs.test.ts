import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { CODES } from '../lib/spec/codes';
import { clusterSchema } from '../lib/spec/schema';
import { findingsOf } from './support/projects';

const read = (path) => readFileSync(path, 'utf8');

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
    [...read(page).matchAll(/\]\(([^)#]*)(?:#([^)]*))?\)/g)].filter(([, file, anchor]) => {
      const target = file ? join(dirname(page), file) : page;
      return !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor));
    }),
  );
  expect(broken.map(([link]) => link)).toEqual([]);
});
