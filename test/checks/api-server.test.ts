import { CASES } from '../support/api-server-cases';
import { findingsOf } from '../support/projects';

const errorsOf = (cluster, files) => findingsOf(cluster, files).filter((finding) => finding.startsWith('error'));

test.each(CASES.filter(([, , , refusal]) => !refusal).map((row) => row.slice(0, 3)))(
  'accepts %s',
  (_, cluster, files) => {
    expect(errorsOf(cluster, files)).toEqual([]);
  },
);

test.each(CASES.filter(([, , , refusal]) => refusal))('refuses %s', (_, cluster, files, refusal) => {
  expect(errorsOf(cluster, files)).toEqual([expect.stringMatching(refusal)]);
});
