/** Generators of YAML as people and tools write it, heavy on what parsers disagree about. */
import fc from 'fast-check';

const joined = (pieces, maxLength) =>
  fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength }).map((parts) => parts.join(''));

const WORDS = 'y Y yEs NO on Off n true TRUE tRue null Null nULL ~ e2 E3 . .. = 12:30 2001-01-01 __proto__ toJSON';
const INTEGERS = [2n ** 53n + 1n, -(2n ** 53n) - 1n, 2n ** 63n - 1n, -(2n ** 63n), 2n ** 63n, 2n ** 64n, 10n ** 21n];

/** Valid without quotes, as a key or a value. */
const bare = fc.oneof(
  fc.constantFrom(...WORDS.split(' '), ...INTEGERS.map(String)),
  fc
    .tuple(
      fc.constantFrom('', '', '-', '+'),
      joined([...'001789._eE', '0x', '0X', '0o', '0O', '0b', 'F', 'e-', 'e+'], 5),
    )
    .map((parts) => parts.join('')),
  fc.bigInt(-(2n ** 65n), 2n ** 65n).map(String),
  fc.double({ noNaN: true, noDefaultInfinity: true }).map(String),
);

const PIECES = [...' \n\n\t\r#:-?,[]{}&*!|>%@`"\'\\aé😀\0\x1b\x7f\x85\xa0\u2028\u2029\ufeff\uffff', '---', '...', '<<'];
export const text = fc.oneof(bare, joined([...PIECES, '.inf', '.NaN', 'a word that makes a line long'], 7));

const escaped = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
const quoted = text.map((one) => JSON.stringify(one).replace(/[\x7f-\x9f\u2028\u2029\ufeff\uffff]/g, escaped));
const tagged = fc.oneof(
  bare.map((one) => `!!str ${one}`),
  bare.map((one) => `!Custom ${one}`),
  fc.integer().map((one) => `!!float ${one}`),
  fc.uint8Array({ minLength: 1, maxLength: 6 }).map((bytes) => `!!binary ${Buffer.from(bytes).toString('base64')}`),
);
const scalar = fc.oneof({ arbitrary: bare, weight: 3 }, { arbitrary: quoted, weight: 3 }, tagged);

const block = fc
  .tuple(
    fc.constantFrom('|', '|-', '|+', '>', '>-'),
    fc.array(fc.constantFrom('', 'a', ' b', '\tc', '# d', '---', 'e ')),
  )
  .map(([header, lines]) => [header, 'first', ...lines].join('\n  '));

// Kubernetes refuses a null key and one beyond int64. Of two keys that become the same text, it keeps either.
const key = fc.oneof(
  bare.filter((one) => !/^(~|null|Null)$|^\+?\d{19,}$/.test(one)),
  quoted,
);
const pair = fc.tuple(key, scalar).map(([name, value]) => `{ ${name}: ${value} }`);
const merging = fc
  .array(fc.constantFrom('a: 1', 'b: 2', 'a: 3', '<<: *base', '<<: [{ a: 4 }, *base]', '<<: { b: 5 }', '"<<": 6'))
  .map((entries) => `{ ${entries.join(', ')} }`);
const list = fc
  .tuple(fc.array(fc.oneof(scalar, pair, fc.constantFrom('-', 'a:'))), fc.constantFrom(', ', ',\n  ', ',\n', ',\n\t'))
  .map(([items, comma]) => `[${items.join(comma)}]`);

const HEADER = { apiVersion: 'example.com/v1', kind: 'Sample', metadata: { name: 'sample' } };
const header = Object.entries(HEADER).map(([name, value]) => `${name}: ${JSON.stringify(value)}\n`);

const yamlObject = fc
  .array(fc.oneof(scalar, pair, block, merging, list), { minLength: 10, maxLength: 20 })
  .map(
    (values) => `${header.join('')}base: &base { a: 7, c: 8 }\nspec:\n${values.map((one) => `- ${one}\n`).join('')}`,
  );

const jsonNumber = fc.constantFrom('1.0', '1E3', '-0', '0.1e-7', ...INTEGERS.map(String));
const jsonObject = fc
  .array(
    fc.oneof(
      jsonNumber,
      fc.constant('"\\/\\ud83d\\ude00\\ud800"'),
      text.map((one) => JSON.stringify({ [one]: one })),
    ),
  )
  .map((values) => `${JSON.stringify(HEADER).slice(0, -1)},\n\t"spec": [${values.join(',')}]}\n`);

const SEPARATORS = ['---\n', '--- # next\n', '---\n# Source: empty.yaml\n---\n', '...\n---\n'];

/** A file of objects that kubectl takes. */
export const manifest = fc.oneof(
  fc
    .array(fc.tuple(fc.constantFrom(...SEPARATORS.slice(0, -1)), yamlObject), { minLength: 1 })
    .map((all) => all.flat().join('')),
  fc.tuple(yamlObject, fc.constantFrom(...SEPARATORS, '---# next\n'), yamlObject).map((parts) => parts.join('')),
  fc.array(jsonObject, { minLength: 1, maxLength: 3 }).map((objects) => objects.join('')),
);
