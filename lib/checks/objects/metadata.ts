/** Names, labels and the selectors that choose by them. */
import { isDnsLabel, isDnsSubdomain, isLabelValue, isQualifiedName } from '../../spec/kubernetes-names';
import { all, at, entries, forbids, type Form, given, needs, oneOf, type Rule, text } from './rules';

const ENDS = 'with a letter or digit at each end';

export const DNS_LABEL: Form = [isDnsLabel, `up to 63 lower-case letters, digits and hyphens, ${ENDS}`];
export const DNS_SUBDOMAIN: Form = [isDnsSubdomain, `up to 253 lower-case letters, digits, dots and hyphens, ${ENDS}`];
export const LABEL_VALUE: Form = [isLabelValue, `up to 63 letters, digits, dots, hyphens and underscores, ${ENDS}`];
export const QUALIFIED_NAME: Form = [isQualifiedName, `${LABEL_VALUE[1]}, after an optional domain and slash`];

export const labels = (path: string): Rule => entries(path, QUALIFIED_NAME, LABEL_VALUE);

export const labelsAndAnnotations = all(
  labels('labels'),
  entries('annotations', [(key) => isQualifiedName(key.toLowerCase()), QUALIFIED_NAME[1]]),
);

/** One of `matchExpressions`. A node's labels may be compared as numbers too. */
export function requirement(...more: string[]): Rule {
  return all(
    needs('key', 'operator'),
    text('key', QUALIFIED_NAME),
    oneOf('operator', 'In', 'NotIn', 'Exists', 'DoesNotExist', ...more),
    given(({ operator }) => (operator === 'In' || operator === 'NotIn') && needs('values')),
    given(
      ({ operator }) => (operator === 'Exists' || operator === 'DoesNotExist') && forbids('values', `with ${operator}`),
    ),
  );
}

export const labelSelector = all(labels('matchLabels'), at('matchExpressions.*', requirement()));
