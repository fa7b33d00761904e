import { between, type Relation, type Rules } from './rule';

const backoff: Relation = (settings) => {
  const [first, longest] = ['podInitialBackoffSeconds', 'podMaxBackoffSeconds'];
  if (settings.number(first, '1') > settings.number(longest, '10')) {
    const [subject, other] = settings.given(first)
      ? [first, `over ${settings.describe(longest, '10')}`]
      : [longest, `under ${first}`];
    settings.conflict(subject, `cannot be ${other}. Set both`);
  }
};

/** What its file says of plugins is judged with the file. */
export const scheduler: Rules = {
  values: { percentageOfNodesToScore: between(0, 100) },
  relations: [backoff],
};
