import { isAllowed } from '../../lib/rehearsal/aws/policies';
import { fill, mapStrings } from '../../lib/spec/placeholders';
import { planOf } from './projects';

export const VALUES = {
  region: 'eu-west-1',
  partition: 'aws',
  account: '111122223333',
  'url-suffix': 'amazonaws.com',
  vpc: 'vpc-0123abcd',
  key: 'arn:aws:kms:eu-west-1:111122223333:key/cluster',
  endpoint: 'api.example.com',
  issuer: 'https://d111111abcdef8.cloudfront.net',
};

/** Data as the deploy would fill it in. `others` gives what is no plain value, such as a certificate. */
export function filledIn(data, others = ({ kind, name }) => `${kind} ${name}`) {
  const valueOf = (name) =>
    name.startsWith('pod-role:') ? `arn:aws:iam::111122223333:role/${name.replace(/.*\//, '')}` : VALUES[name];
  return mapStrings(data, (text) =>
    fill(text, (found) => (found.kind === 'value' ? valueOf(found.name) : others(found))),
  );
}

/** What a cluster's add-ons are made of, and what their pods may do in AWS. */
export function addonsOf(cluster, files) {
  const { addons, aws } = planOf(cluster, files).masters;
  const objects = filledIn(addons.flatMap((addon) => addon.objects ?? []));
  return {
    names: addons.map(({ name }) => name),
    openings: aws.openings.map(({ protocol, port }) => [protocol, port].filter(Boolean).join('/')),
    objects,
    object: (kind, name) => objects.find((one) => one.kind === kind && one.metadata.name === name),
    /** `account` is the name of a service account, and `context` holds the request's condition keys. */
    allows(account, action, resource, context = {}) {
      const statements = filledIn(aws.podRoles.find(({ name }) => name === account).statements).map((one) => ({
        Effect: 'Allow',
        Action: one.actions,
        Resource: one.resources,
        Condition: one.conditions,
      }));
      return isAllowed(statements, { principal: account, action, resource, context });
    },
  };
}
