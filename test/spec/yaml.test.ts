/** The expected values are those of kubectl 1.34, to which test/boot/manifests.test.ts holds the same code. */
import fc from 'fast-check';
import { fromBigInt } from '../../lib/spec/data';
import { isPortable, parseYaml, stringifyYaml } from '../../lib/spec/yaml';
import { manifest, text } from '../support/yaml-texts';

const RUNS = { seed: 20_261_229, numRuns: 100 };
const read = (value) => parseYaml(`v: ${value}\n`).values.map(({ v }) => v)[0];

test.each([
  ['[., e2, 0x, _1, 1e400, 12:30, 2001-01-01, yEs]', ['.', 'e2', '0x', '_1', '1e400', '12:30', '2001-01-01', 'yEs']],
  ['[0o17, 017, 0X1F, 08, 1_000, 1.0, 1e3, .5, 0b-1]', [15, 15, 31, 8, 1000, 1, 1000, 0.5, -1]],
  ['[y, Off, ~, "y"]', [true, false, null, 'y']],
  ['[9007199254740991, 9007199254740993]', [9007199254740991, fromBigInt(9007199254740993n)]],
  ['{ on: a, 0x10: b, 1e6: c, 1739742.25: d }', { true: 'a', 16: 'b', '1e+06': 'c', '1.7397422e+06': 'd' }],
  ['[!!binary aGk=, !!binary 4oI=, !!str 1, !!int "1", !Ref 1]', ['hi', '\ufffd\ufffd', '1', 1, '1']],
  ['{ a: 1, <<: [{ a: 2 }, { a: 3, b: 3 }], b: 4, "<<": 5 }', { a: 2, b: 4, '<<': 5 }],
  ['[-, a:, "\\\'"]#c', ['-', 'a:', "'"]],
  ['\n  a: [\n  1,\n\t2\n]\n  b: "c\nd"', { a: [1, 2], b: 'c d' }],
])('%j is read as kubectl reads it', (source, value) => {
  expect(read(source)).toEqual(value);
});

test('__proto__ is a key like any other', () => {
  expect(stringifyYaml([read('{ __proto__: { a: 1 } }')])).toBe('__proto__:\n  a: 1\n');
});

test('JSON objects may follow one another', () => {
  expect(parseYaml('{"a":"\\/"}{"a":1.0}\n{"a":"\\ud800"}').values).toEqual([{ a: '/' }, { a: 1 }, { a: '\ufffd' }]);
});

test.each([
  ['.inf', /infinity or a NaN under v/],
  ['{ ~: a }', /key under v that is null/],
  ['{{a}}', /mapping as a key under v/],
  ['!!int a', /no !!int/],
  ['!!binary a', /no !!binary/],
  ['{ <<: a }', /merges what is not a mapping/],
  ['[a\nw: "b', /not valid YAML/],
])('%j is refused, as by kubectl', (source, cause) => {
  expect(() => read(source)).toThrow(cause);
});

test.each([
  ...['[:80]', '[a?b]', '"\\/"', 'a # \x1b', '1\n\t\nw: 2', '|\n  \ta', '&a.b 1', 'a\u2028b'].map((one) => `v: ${one}`),
  'v:\n-\ta',
  'a: &a [{}]\n<<: *a',
  '%YAML 1.2\n---\nv: 1',
  '---\n# Source: empty.yaml\n---\nv: 1',
  '{ v: 1 }',
])('%j is read, but is not fit to be passed on as it is', (source) => {
  expect(isPortable(parseYaml(source))).toBe(false);
});

test.each(['# a\n---\nv: 1\n---\n', 'v:\t[\n\ta, "?:"]\t# b', 'v: |\n  a\n  \tb', '{\n\t"v": "\\/"\n}'])(
  '%j is fit to be passed on as it is',
  (source) => expect(isPortable(parseYaml(source))).toBe(true),
);

test('text that go-yaml would misread is written in quotes', () => {
  expect(stringifyYaml([['0o17', '0X1F', '<<', 'a\u2028b', '\ta\n', 'plain']])).toBe(
    '- "0o17"\n- "0X1F"\n- "<<"\n- "a\\u2028b"\n- "\\ta\\n"\n- plain\n',
  );
});

test('any text is read back as it was written', () => {
  const property = fc.property(fc.array(fc.tuple(text, text)), (pairs) => {
    const data = Object.fromEntries(pairs);
    expect(parseYaml(stringifyYaml([{ data }])).values).toEqual([{ data }]);
  });
  fc.assert(property, RUNS);
});

test("a manifest's data survives JSON and being written again", () => {
  const property = fc.property(manifest, (source) => {
    const json = JSON.stringify(parseYaml(source).values);
    expect(parseYaml(stringifyYaml(JSON.parse(json))).values).toEqual(JSON.parse(json));
  });
  fc.assert(property, RUNS);
});

// In quadratic time, this would take minutes.
test('100,000 keys and as many aliases are read', () => {
  const lines = Array.from({ length: 100_000 }, (_, n) => `k${n}: *a\n`);
  const [value] = parseYaml(`a: &a b\n${lines.join('')}`).values;
  expect(Object.values(value as object)).toEqual(Array(100_001).fill('b'));
});

test('the limit on aliases holds for a whole file', () => {
  const document = `a: &a [${'1, '.repeat(1000)}]\nb: [${'*a, '.repeat(400)}]\n`;
  expect(parseYaml(document).values).toHaveLength(1);
  expect(() => parseYaml([document, document, document].join('---\n'))).toThrow(/aliases that expand/);
});

test('a file of too many documents is refused', () => {
  expect(() => parseYaml('a\n---\n'.repeat(20_001))).toThrow('more than 20000 documents');
});
