import { splitList } from '../plan/flags';
import type { ClusterSpec } from '../spec/cluster-spec';
import { type Findings, keyed } from '../spec/findings';
import { WorkerJoin } from '../spec/options';
import { isDeployTime } from '../spec/placeholders';

const IAM_OPTIONS = ['adminPrincipals', 'mapRoles', 'mapUsers', 'awsAuthFile'] as const;
const PRINCIPAL = /^arn:aws[\w-]*:(iam::\d{12}:(root|(role|user)\/[^\s*]+)|sts::\d{12}:assumed-role\/[^\s*]+)$/;

/** Checks that each way of logging in is set up completely, and that none is wider than was probably meant. */
export function checkAccess(spec: ClusterSpec, findings: Findings): void {
  checkLogins(spec, findings);

  const { endpoint, proxy } = spec;
  if (endpoint.public && endpoint.allowedCidrs.length === 0) {
    findings.report(
      'endpoint-closed',
      ['endpoint', 'public'],
      'A public endpoint admits only endpoint.allowedCidrs, which is empty. List your ranges.',
    );
  }
  for (const [, key] of keyed(endpoint.allowedCidrs, 'endpoint', 'allowedCidrs').filter(([cidr]) =>
    cidr.endsWith('/0'),
  )) {
    if (endpoint.public)
      findings.report('access-wide-open', key, 'The whole internet can reach the API. List only your own ranges.');
  }
  for (const [name, modes] of Object.entries(spec.apiServer?.flags ?? {})) {
    if (!name.endsWith('authorization-mode') || !splitList(modes).includes('AlwaysAllow')) continue;
    findings.report(
      'access-wide-open',
      ['apiServer', 'flags', name],
      'AlwaysAllow lets everyone who can log in do anything. Remove it.',
    );
  }
  if (proxy && /^\w+:\/\/[^/@]*:[^/@]*@/.test(proxy.url)) {
    const message =
      "The proxy's password would land in the template and in user data. Admit the VPC by address instead.";
    findings.report('secret-in-assembly', ['proxy', 'url'], message);
  }
}

function checkLogins({ authentication, authenticator }: ClusterSpec, findings: Findings): void {
  const { webhook, workerJoin, previousWorkerJoin, oidc, adminPrincipals, staticTokens = [] } = authentication;
  const key = (...steps: string[]) => ['authentication', ...steps];

  if (webhook) {
    const off = 'the IAM authenticator, which authentication.webhook replaces';
    if (workerJoin === WorkerJoin.IAM)
      findings.report('keys-conflict', key('workerJoin'), `workerJoin: iam needs ${off}. Use workerJoin: token.`);
    if (previousWorkerJoin === WorkerJoin.IAM) {
      const message = `previousWorkerJoin: iam needs ${off}. Add the webhook once all workers join by token.`;
      findings.report('keys-conflict', key('previousWorkerJoin'), message);
    }
    for (const name of IAM_OPTIONS.filter((one) => authentication[one]?.length)) {
      findings.report('keys-conflict', key(name), `${name} is for ${off}. Drop one of the two.`);
    }
    if (authenticator)
      findings.report('keys-conflict', ['authenticator'], `authenticator configures ${off}. Drop one of the two.`);
  }

  if (oidc?.groupsPrefix && !oidc.groupsClaim) {
    findings.report(
      'key-missing',
      key('oidc', 'groupsPrefix'),
      'authentication.oidc has groupsPrefix but no groupsClaim. Add it.',
    );
  }
  for (const [arn, at] of keyed(adminPrincipals, ...key('adminPrincipals'))) {
    if (PRINCIPAL.test(arn) || isDeployTime(arn)) continue;
    findings.report(
      'arn-invalid',
      at,
      `${arn} cannot assume a role. Give the whole ARN of a role, a user or an account's root.`,
    );
  }
  const users = new Set<string>();
  for (const [{ user }, at] of keyed(staticTokens, ...key('staticTokens'))) {
    if (users.has(user))
      findings.report('identity-duplicate', at, `${user} has a static token already. Merge the two entries.`);
    users.add(user);
  }
}
