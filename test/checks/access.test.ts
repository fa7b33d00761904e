import { expectFindings } from '../support/projects';

const IAM = 'arn:aws:iam::111122223333';
const roles = (...arns) => [
  { authentication: { mapRoles: arns.map((roleArn) => ({ roleArn, username: 'ops' })) } },
  {},
];
const users = (...arns) => [{ authentication: { mapUsers: arns.map((userArn) => ({ userArn, username: 'ci' })) } }, {}];
const login = (authentication) => [{ authentication }, {}];
const WEBHOOK = { url: 'https://login.example.com' };

describe('a mapping', () => {
  expectFindings([
    [
      'of an SSO role loses its path',
      ...roles(`${IAM}:role/aws-reserved/sso.amazonaws.com/eu-west-1/AWSReservedSSO_Admin_0123`),
      /notice arn-path-dropped: .* as arn:aws:iam::111122223333:role\/AWSReservedSSO_Admin_0123,/,
    ],
    ['in another partition is accepted', ...roles('arn:aws-us-gov:iam::111122223333:role/Ops')],
    ["of a user keeps the user's path", ...users(`${IAM}:user/robots/ci`, `${IAM}:root`)],
    [
      'of a session is refused',
      ...roles('arn:aws:sts::111122223333:assumed-role/Ops/laptop'),
      /Map the role itself: arn:aws:iam::111122223333:role\/Ops\./,
    ],
    ['of an instance profile is refused', ...roles(`${IAM}:instance-profile/Nodes`), /is an instance profile/],
    ['of a user among the roles is refused', ...roles(`${IAM}:user/ci`), /Move it to mapUsers/],
    ['of a bare name is refused', ...roles('Ops'), /is not the ARN of an IAM role/],
    ['with a wildcard is refused', ...roles(`${IAM}:role/Ops*`), /wildcard/],
    [
      'that differs only in case is a duplicate',
      ...roles(`${IAM}:role/Ops`, `${IAM}:role/ops`),
      /identity-duplicate: .*mapRoles\[0\]/,
    ],
    [
      'that differs only in its path is a duplicate',
      ...roles(`${IAM}:role/Ops`, `${IAM}:role/a/Ops`),
      [/arn-path-dropped/, /identity-duplicate/],
    ],
    [
      'of nodes is warned of',
      ...login({ mapRoles: [{ roleArn: `${IAM}:role/Nodes`, username: 'n', groups: ['system:nodes'] }] }),
      /warning mapping-of-nodes/,
    ],
  ]);
});

describe('a way in', () => {
  expectFindings([
    ['by OIDC needs a client', ...login({ oidc: { issuerUrl: 'https://id.example.com' } }), /needs clientId/],
    ['by OIDC needs an issuer', ...login({ oidc: { clientId: 'k' } }), /needs issuerUrl/],
    [
      'by OIDC needs a claim for its prefix',
      ...login({ oidc: { issuerUrl: 'https://id.example.com', clientId: 'k', groupsPrefix: 'o:' } }),
      /no groupsClaim/,
    ],
    [
      'for workers by IAM needs the authenticator',
      ...login({ webhook: WEBHOOK, workerJoin: 'iam' }),
      /workerJoin: iam needs the IAM authenticator/,
    ],
    [
      'for the previous workers by IAM needs the authenticator',
      ...login({ webhook: WEBHOOK, previousWorkerJoin: 'iam' }),
      /previousWorkerJoin: iam needs the IAM authenticator/,
    ],
    [
      'by mapping needs the authenticator',
      ...login({ webhook: WEBHOOK, mapRoles: [{ roleArn: `${IAM}:role/Ops`, username: 'ops' }] }),
      /keys-conflict: mapRoles/,
    ],
    ['for admins needs a principal', ...login({ adminPrincipals: ['*'] }), /arn-invalid/],
    [
      'by static token is one for each user',
      ...login({ staticTokens: [{ user: 'a' }, { user: 'a' }] }),
      /identity-duplicate/,
    ],
    ['from the internet needs ranges', 'endpoint: { public: true }', {}, /endpoint-closed/],
    [
      'from all of the internet is warned of',
      'endpoint: { public: true, allowedCidrs: [0.0.0.0/0] }',
      {},
      /warning access-wide-open/,
    ],
    [
      "through a proxy's password is warned of",
      'proxy: { url: "http://me:hunter2@proxy.example.com" }',
      {},
      /^warning secret-in-assembly(?!.*hunter2)/,
    ],
  ]);
});
