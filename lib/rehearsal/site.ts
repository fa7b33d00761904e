/** The rehearsal's own addresses and names. All are reserved for tests, and exist only inside its network namespace. */

export const REGION = 'us-east-1';
export const ACCOUNT = '111122223333';

/** Where the mocks listen, and the guests' router and name server. Load balancers take addresses of the same range. */
export const SERVICE_ADDRESS = '192.0.2.1';
export const SERVICE_RANGE = '192.0.2.0/24';
export const METADATA_URL = `http://${SERVICE_ADDRESS}`;

/** This range holds the real metadata address. Guests have no route to it, and the router drops it too. */
export const LINK_LOCAL_RANGE = '169.254.0.0/16';

export const DOWNLOADS_HOST = 'downloads.rehearsal.test';
export const REGISTRY_HOST = 'registry.rehearsal.test';
/** A registry with the same images, which requires a login. */
export const PRIVATE_REGISTRY_HOST = 'private-registry.rehearsal.test';
export const RESPONSES_HOST = 'responses.rehearsal.test';

/** The rehearsal's build of the authenticator accepts tokens for no other STS host. */
export const STS_URL = 'https://sts.amazonaws.com';

const AWS_SERVICES = [
  's3',
  'ec2',
  'autoscaling',
  'cloudformation',
  'lambda',
  'ssm',
  'secretsmanager',
  'elasticloadbalancing',
  'logs',
  'sts',
];
export const SERVICE_NAMES = [
  ...AWS_SERVICES.map((service) => `${service}.${REGION}.amazonaws.com`),
  new URL(STS_URL).host,
  DOWNLOADS_HOST,
  REGISTRY_HOST,
  RESPONSES_HOST,
  PRIVATE_REGISTRY_HOST,
];

/** Each service has an address of its own, so that a route can lead to one alone. S3 and its buckets have the first. */
export const SERVICE_ADDRESSES: ReadonlyMap<string, string> = new Map(
  SERVICE_NAMES.map((name, index) => [name, name.startsWith('s3.') ? SERVICE_ADDRESS : `192.0.2.${200 + index}`]),
);
