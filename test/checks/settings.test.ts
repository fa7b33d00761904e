import { CASES } from '../support/settings';
import { findingsOf } from '../support/projects';

const errorsOf = ({ cluster, files }) => findingsOf(cluster, files).filter((finding) => finding.startsWith('error'));

test.each(CASES.filter(({ refusal }) => !refusal))('$program may have $name', (one) => {
  expect(errorsOf(one)).toEqual([]);
});

test.each(CASES.filter(({ refusal }) => refusal))('$program may not have $name', (one) => {
  expect(errorsOf(one)).toEqual([expect.stringMatching(one.refusal)]);
});
