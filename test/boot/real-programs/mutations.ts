/** Seeded mistakes, and harmless changes, of the kinds that people make in flags and files. They know nothing of our rules. */
import fc from 'fast-check';
import { DOCUMENTS } from './example-files';
import { FLAG_VALUES } from './example-flags';
import {
  fieldsOf,
  HEADERS,
  isComparable,
  nested,
  releaseOf,
  withFields,
  withFlags,
} from '../../support/settings/inputs';
import { PROGRAMS } from './programs';

/** Values to start from where a setting has no default. */
const BY_TYPE = {
  bool: 'true',
  boolean: true,
  duration: '30s',
  float: '0.5',
  number: 0.5,
  quantity: '1Mi',
  ip: '127.0.0.1',
};

const scaled = (factor) => (text) =>
  text.replace(/\d+(\.\d+)?/, (number) => String(Math.ceil(Number(number) * factor)));

/** Each takes a text and a number that chooses a place in it. */
const EDITS = [
  ...[0, 0.1, 2, 10, 1000, -1].map(scaled),
  (text, at) => text.slice(0, at % (text.length || 1)) + text.slice((at % (text.length || 1)) + 1),
  (text) => text.toLowerCase(),
  (text) => text.charAt(0).toUpperCase() + text.slice(1),
  (text) => text.replace(/[=:<#]/, (sign) => (sign === '=' ? ':' : '=')),
  (text) => text.replace(/(\d)([hms]|[MG]i|%)/, '$1'),
  (text) => text.replace(/(\d)[hms]/, '$1d').replace(/(\d[MG])i/, '$1B'),
  (text) => text.replace(/^\w+:\/\//, ''),
  (text) => text.replace(/,.*/, ''),
  (text) => ({ true: 'false', false: 'true' })[text] ?? text,
  () => '',
];

/** Gives back one of a list, or with no list a number. */
function chooser(numbers) {
  return (list) => (list ? list[numbers.next().value % list.length] : numbers.next().value);
}

function edited(text, choose) {
  const at = choose();
  return choose([...new Set([text, ...EDITS.map((edit) => edit(text, at))])]);
}

const misspelled = (name, choose) => EDITS[6](name, choose());

function flagMutation(program, release, choose) {
  const { flags, defaults } = release.names.programs[program];
  const valueOf = (name) =>
    FLAG_VALUES[name] ?? defaults[name] ?? BY_TYPE[flags[name]] ?? (/int/.test(flags[name]) ? '10' : undefined);
  // Whether a path exists is a matter of the node's files, which other checks compare.
  const name = choose(
    Object.keys(flags).filter((one) => isComparable(one) && valueOf(one) && !/^(unix:\/)?\/[^#]*$/.test(valueOf(one))),
  );
  const [spelling, value] =
    choose() % 20 ? [name, edited(valueOf(name), choose)] : [misspelled(name, choose), valueOf(name)];
  if (program !== 'etcd' || choose() % 3) return [`--${spelling}=${value}`, withFlags(program, { [spelling]: value })];
  const variable = `ETCD_${spelling.toUpperCase().replaceAll('-', '_')}`;
  return [`${variable}=${value}`, [{ etcd: { env: { [variable]: value } } }, {}]];
}

function gateMutation(program, release, choose) {
  const [name, { on }] = choose(Object.entries(release.names.gates));
  return [`--feature-gates=${name}=${!on}`, withFlags(program, { 'feature-gates': `${name}=${!on}` })];
}

function fieldMutation(program, release, choose) {
  const fields = fieldsOf(program, release.minor).filter(([name, type]) => isComparable(name) && type !== 'string');
  const [name, type] = choose(fields);
  const value = editedValue(BY_TYPE[type] ?? 10, choose);
  return [`${name}: ${JSON.stringify(value)}`, withFields(program, nested({ [name]: value }))];
}

function editedValue(value, choose) {
  if (Array.isArray(value)) return choose([[], value[0], [...value, value[0]], value.toReversed()]);
  if (typeof value === 'object') return choose([{}, [value]]);
  const text = edited(String(value), choose);
  // Now and then a number or a switch is put in quotes, or a text loses them.
  const isText = (typeof value === 'string') === choose() % 8 > 0;
  return isText || !/^(true|false|-?\d+(\.\d+)?)$/.test(text) ? text : JSON.parse(text.replace(/^(-?)0+(?=\d)/, '$1'));
}

function documentMutation([, original, inputOf], choose) {
  const document = structuredClone(original);
  const places = (parent, path) =>
    Object.entries(parent).flatMap(([key, value]) => [
      [parent, key, [...path, key]],
      ...(typeof value === 'object' ? places(value, [...path, key]) : []),
    ]);
  const [parent, key, path] = choose(places(document, []));
  const [value, way] = [
    parent[key],
    Array.isArray(parent) ? 'edit' : choose(['drop', 'misspell', 'edit', 'edit', 'edit']),
  ];
  if (way !== 'edit') delete parent[key];
  if (way === 'misspell') parent[misspelled(key, choose)] = value;
  if (way === 'edit') parent[key] = editedValue(value, choose);
  const result = way === 'edit' ? ` to ${JSON.stringify(parent[key]).slice(0, 60)}` : '';
  return [`${original.kind ?? 'configuration'}: ${way} ${path.join('.')}${result}`, inputOf(document)];
}

/** Half of them change a flag, and half a file. */
export function* mutations(seed, minor) {
  const [stream] = fc.sample(fc.infiniteStream(fc.noBias(fc.nat())), { seed, numRuns: 1 });
  const choose = chooser(stream);
  for (;;) {
    const way = choose([
      flagMutation,
      flagMutation,
      flagMutation,
      flagMutation,
      gateMutation,
      fieldMutation,
      ...Array(4),
    ]);
    const example = choose([...DOCUMENTS, DOCUMENTS[0], DOCUMENTS[0], DOCUMENTS[1]]);
    const programs = Object.keys(way === fieldMutation ? HEADERS : PROGRAMS).filter(
      (one) => way !== gateMutation || one !== 'etcd',
    );
    const program = way ? choose(programs) : example[0];
    const [name, input] = way ? way(program, releaseOf(program, minor), choose) : documentMutation(example, choose);
    yield { program, name: `${program} ${name}`, input };
  }
}
