import { fewestMounts } from '../../lib/plan/mounts';
import { placeholder } from '../../lib/spec/placeholders';

test.each([
  ['token-0', 'token-1'],
  ['token-1', 'token-0'],
])('mounts of %s and %s keep their order, whatever the numbers', (...names) => {
  const mounts = names.map((name) => ({ path: placeholder('value', name), type: '' }));
  expect(fewestMounts(mounts)).toEqual(mounts);
});
