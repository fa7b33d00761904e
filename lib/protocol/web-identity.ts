/** How a pod gets an IAM role. The names are those of EKS, so that whatever is made for EKS works unchanged. */

export const ROLE_ANNOTATION = 'eks.amazonaws.com/role-arn';

/** It is the same in every partition. */
export const STS_AUDIENCE = 'sts.amazonaws.com';

/** Below the issuer's URL. */
export const ISSUER_PATHS = { discovery: '/.well-known/openid-configuration', keys: '/openid/v1/jwks' };

const VOLUME = 'aws-iam-token';
const FOLDER = '/var/run/secrets/eks.amazonaws.com/serviceaccount';

export const WEB_IDENTITY = {
  volume: {
    name: VOLUME,
    projected: {
      sources: [{ serviceAccountToken: { audience: STS_AUDIENCE, expirationSeconds: 86_400, path: 'token' } }],
    },
  },
  mount: { name: VOLUME, mountPath: FOLDER, readOnly: true },
  /** Variables that go together. */
  pairs: [
    ['AWS_ROLE_ARN', 'AWS_WEB_IDENTITY_TOKEN_FILE'],
    ['AWS_REGION', 'AWS_DEFAULT_REGION'],
  ],
  /**
   * All the variables except `AWS_ROLE_ARN`. The region is among them, since a pod cannot ask the metadata service for
   * it.
   */
  variables: (region: string) => [
    { name: 'AWS_WEB_IDENTITY_TOKEN_FILE', value: `${FOLDER}/token` },
    { name: 'AWS_STS_REGIONAL_ENDPOINTS', value: 'regional' },
    { name: 'AWS_REGION', value: region },
    { name: 'AWS_DEFAULT_REGION', value: region },
  ],
};

/** The `sub` of a service account's tokens. */
export function subjectOf({ namespace, name }: { namespace: string; name: string }): string {
  return `system:serviceaccount:${namespace}:${name}`;
}
