/**
 * Runs the cases of the YAML files beside it. A case has a `cluster`, which is added to the smallest cluster.yaml
 * unless it is `whole`; perhaps side `files`; perhaps the forms to `save` a file in; and its right result:
 *
 * - `refuse`: words that the errors hold. `a|b` takes either.
 * - `accept`: there is no error, and each entry holds of a master's files.
 * - `says`, `never`: words that the findings hold, and do not hold.
 */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { checkClusterFile } from '../../lib/checks';
import { isWithin } from '../../lib/protocol/conventions';
import { containerOf, fileOf, MINIMAL, project, textAt } from '../support/projects';

function saved(text, forms = []) {
  const lines = forms.includes('crlf') ? text.replaceAll('\n', '\r\n') : text;
  if (forms.includes('utf16')) return Buffer.from(`\ufeff${lines}`, 'utf16le');
  return forms.includes('bom') ? `\ufeff${lines}` : lines;
}

function expectText(text, { is = text, has = [], lacks = [] }) {
  expect(text).toBe(is);
  for (const words of has) expect(text).toMatch(new RegExp(words.replace(/[^\w|]/g, '\\$&'), 'i'));
  for (const word of lacks) expect(text).not.toContain(word);
}

function expectOfMaster(master, wanted) {
  const { file, mode, uid, tree, mounted, writable, flag, env } = wanted;
  const { args, env: variables, volumeMounts } = containerOf(master, wanted.pod);
  if (file) {
    expect(fileOf(master, file)).toMatchObject({ ...(mode && { mode }), ...(uid !== undefined && { uid }) });
    expectText(textAt(master, file), wanted);
  } else if (tree) {
    const paths = master.files.map(({ path }) => path).filter((path) => path.startsWith(tree));
    expectText(paths.map((path) => textAt(master, path)).join('\n'), wanted);
  } else if (mounted) {
    const paths = volumeMounts.map(({ mountPath }) => mountPath);
    expect([...new Set(paths)]).toEqual(paths);
    const innermost = volumeMounts.findLast(({ mountPath }) => isWithin(mounted, mountPath));
    expect(innermost).toMatchObject(writable ? { readOnly: false } : {});
  } else if (flag) {
    expectText(args.find((one) => one.startsWith(`--${flag}=`)).slice(`--${flag}=`.length), wanted);
  } else {
    expectText(variables.find(({ name }) => name === env).value, wanted);
  }
}

describe.each(readdirSync(__dirname).filter((name) => name.endsWith('.yaml')))('%s', (source) => {
  const cases = parse(readFileSync(join(__dirname, source), 'utf8'));

  test.each(cases.map((one) => [one.name, one]))(
    '%s',
    (_, { cluster, whole, files, save, refuse, accept, says, never }) => {
      const texts = Object.entries({ 'cluster.yaml': (whole ? '' : MINIMAL) + cluster, ...files });
      const folder = project(Object.fromEntries(texts.map(([name, text]) => [name, saved(text, save?.[name])])));
      const { plan, findings } = checkClusterFile(join(folder, 'cluster.yaml'));
      const textOf = (list) => list.map(({ message }) => message).join('\n');
      const errors = textOf(findings.filter(({ severity }) => severity === 'error'));

      expectText(textOf(findings), { has: says, lacks: never });
      expectText(errors, refuse ? { has: refuse } : { is: '' });
      expect(plan === undefined).toBe(Boolean(refuse));
      for (const wanted of accept ?? []) expectOfMaster(plan.masters, wanted);
    },
  );
});
