/** Whatever was written against the release has to work with this package: its code, its cluster files, its scripts. */
import { cpSync, readFileSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { writeTree } from '../../lib/rehearsal/machine/machine-image';
import { run } from '../../lib/rehearsal/processes';
import { compile, jsiiTool } from '../../scripts/jsii';
import { releasedBundles } from '../../scripts/release';
import { project } from '../support/projects';

/**
 * jsii goes by a type's name, and TypeScript, the release's only language, by its fields. A group's `kubelet` was a
 * `Download`, and its type now has those fields and more. The test of the types below holds it to that.
 */
const ACCEPTED = 'strengthened:cdk-kubeseed.WorkerGroupProps';

const json = (...path) => JSON.parse(readFileSync(join(...path), 'utf8'));
const current = process.env.CHECKOUT;
let release, compiled;

beforeAll(async () => {
  release = resolve(await releasedBundles(), '../..');
  // The release was built with tsc alone, so it borrows what jsii needs of a package.json.
  const { author, repository, jsii } = json(current, 'package.json');
  const manifest = json(release, 'package.json');
  const bundleDependencies = Object.keys(manifest.dependencies);
  compiled = project({
    'package.json': JSON.stringify({ ...manifest, author, repository, jsii, bundleDependencies }),
  });
  for (const name of ['lib', 'tsconfig.json', 'README.md'])
    cpSync(join(release, name), join(compiled, name), { recursive: true });
  symlinkSync(join(release, 'node_modules'), join(compiled, 'node_modules'));
  await compile(compiled);
});

describe('the constructs', () => {
  const compare = (folder) =>
    jsiiTool('jsii-diff', [
      compiled,
      folder,
      '--default-stability=stable',
      '--error-on=all',
      `--ignore-file=${join(project({ accepted: ACCEPTED }), 'accepted')}`,
    ]);

  test('keep every released class, method and prop', async () => {
    await expect(compare(current)).resolves.not.toMatch(/err/);
  });

  test('the control: a method that has gone, and a prop that has become required, are breaks', async () => {
    const assembly = json(current, '.jsii');
    const controlPlane = assembly.types['cdk-kubeseed.ControlPlane'];
    controlPlane.methods = controlPlane.methods.filter(({ name }) => name !== 'grantBreakGlass');
    delete assembly.types['cdk-kubeseed.MasterOptions'].properties.find(({ name }) => name === 'count').optional;
    const broken = project({ '.jsii': JSON.stringify(assembly) });
    for (const name of ['package.json', 'node_modules']) symlinkSync(join(current, name), join(broken, name));
    const failure = await compare(broken).catch((error) => error.message);
    expect(failure).toMatch(/grantBreakGlass.*has been removed/);
    expect(failure).toMatch(/MasterOptions.*count/);
  });
});

test('what jsii-diff does not judge keeps its types: cdk-kubeseed/testing, and the props of a group', async () => {
  const folder = project();
  writeTree(folder, {
    'check.ts': `
      import type * as Old from '${compiled}/dist/lib/testing/index.js';
      import type * as New from '${current}/dist/lib/testing/index.js';
      import type { WorkerGroupProps as OldProps } from '${compiled}/dist/lib/index.js';
      import type { WorkerGroupProps as NewProps } from '${current}/dist/lib/index.js';
      declare const props: Omit<OldProps, 'controlPlane'>, prop: keyof OldProps;
      props satisfies Omit<NewProps, 'controlPlane'>;
      prop satisfies keyof NewProps;

      type Public<T> = { [Key in keyof T]: T[Key] };
      declare const exported: keyof typeof Old, contents: New.NodeContents, file: New.NodeFile;
      exported satisfies keyof typeof New;
      contents satisfies Public<Old.NodeContents>;
      file satisfies Old.NodeFile;
      declare const factory: keyof typeof Old.NodeContents;
      factory satisfies keyof typeof New.NodeContents;`,
    'tsconfig.json': JSON.stringify({
      compilerOptions: { strict: true, module: 'node20', skipLibCheck: true, noEmit: true },
    }),
  });
  await expect(run([resolve('node_modules/.bin/tsc')], { cwd: folder })).resolves.toBe('');
});

test('cluster.yaml keeps every key, type and choice, and requires no more', () => {
  /** Lines such as `.masters.count integer`, for all that a file may hold and all that it may leave out. */
  function allowed(folder) {
    const root = json(folder, 'assets/cluster.schema.json');
    const walk = (schema, at) => {
      if (schema.$ref) return walk(root.definitions[schema.$ref.split('/').pop()], at);
      const { type = [], enum: choices = [], properties = {}, required = [], items, additionalProperties } = schema;
      return [
        ...[type, choices].flat().map((one) => `${at} ${one}`),
        ...Object.keys(properties).flatMap((key) => (required.includes(key) ? [] : `${at}.${key} is optional`)),
        ...Object.entries(properties).flatMap(([key, one]) => walk(one, `${at}.${key}`)),
        ...[items, additionalProperties].flatMap((one) => (one ? walk(one, `${at}[]`) : [])),
      ];
    };
    return walk(root, '');
  }
  const [before, now] = [allowed(release), new Set(allowed(current))];
  expect(before).toContain('.masters.count integer');
  expect(before.filter((line) => !now.has(line))).toEqual([]);
});

test('the CLI keeps every command and flag', async () => {
  async function usage(folder, words = []) {
    const help = await run([process.execPath, join(folder, 'dist/bundles/kubeseed.js'), ...words, '--help']);
    const flags = [...help.matchAll(/^ {2}(?:-\w, )?(--[\w-]+( <)?)/gm)].map(([, flag]) => [...words, flag].join(' '));
    const commands = help.replace(/^Arguments:[^]*?\n\n/m, '').match(/(?<=^ {2})(?!help)[a-z]+/gm) ?? [];
    for (const command of commands) flags.push(...(await usage(folder, [...words, command])));
    return flags;
  }
  const [before, now] = [await usage(release), await usage(current)];
  expect(before).toContain('backup take --json');
  expect(before.filter((flag) => !now.includes(flag))).toEqual([]);
});
