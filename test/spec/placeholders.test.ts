import fc from 'fast-check';
import { text } from '../../lib/protocol/content';
import { writeSeed } from '../../lib/protocol/written-seed';
import { fill, fromWritten, isDeployTime, placeholder, shown, toWritten } from '../../lib/spec/placeholders';

const RUNS = { seed: 20_261_225, numRuns: 1000 };
const ours = placeholder('value', 'a');

/** Among its pieces are all that a user could learn from our output, and parts of a placeholder of ours. */
const usersText = fc
  .array(
    fc.oneof(
      fc.constantFrom('<kubeseed:', '<kube', 'seed:', 'secret:b', 'value:a', ':', '>', '<', '$&', '0'.repeat(32)),
      fc.constantFrom(shown(ours), toWritten('<kubeseed:'), ours.replace('value:a', 'secret:b')),
      fc.string({ unit: 'binary', maxLength: 2 }),
    ),
  )
  .map((pieces) => pieces.join(''));

test('no text is a placeholder, before or after it has been written and read', () => {
  const property = fc.property(usersText, (one) => {
    expect([isDeployTime(one), fromWritten(toWritten(one))]).toEqual([false, one]);
  });
  fc.assert(property, RUNS);
});

test('placeholders between any texts are filled, and nothing else is', () => {
  const property = fc.property(fc.array(usersText), usersText, (parts, value) => {
    expect(fill(fromWritten(toWritten(parts.join(ours))), () => value)).toBe(parts.join(value));
  });
  fc.assert(property, RUNS);
});

test("another process's placeholder is text here, and is written the same there", () => {
  jest.isolateModules(() => {
    const other = jest.requireActual('../../lib/spec/placeholders');
    const theirs = other.placeholder('value', 'a');
    expect([isDeployTime(theirs), other.toWritten(theirs)]).toEqual([false, toWritten(ours)]);
  });
});

test('a placeholder that the deploy would not fill is not written', () => {
  const files = [{ path: `/opt/${ours}`, content: text('') }];
  expect(() => writeSeed({ kind: 'workers', leaves: {}, units: [], files })).toThrow('<kubeseed:value:a> in a path');
  expect(() => placeholder('secret', 'a b')).toThrow('cannot be named');
});
