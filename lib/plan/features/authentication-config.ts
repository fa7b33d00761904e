import { yaml } from '../../protocol/content';
import { isMapping, type Mapping } from '../../spec/data';
import type { OidcOptions } from '../../spec/options';
import { reservedIdentities } from '../identities';
import type { Feature, NodeBuilder } from '../node-builder';
import { readRoots } from '../pem';
import { refusingReserved } from './reserved-claims';

export const HEALTH_PATHS = ['/healthz', '/livez', '/readyz'];

const FILE_KEY = ['authentication', 'configFile'];
const OIDC_KEY = ['authentication', 'oidc'];

/** OIDC and anonymous access, which share the API server's one AuthenticationConfiguration. */
export const authenticationConfig: Feature = (node) => {
  const { oidc, configFile } = node.spec.authentication;
  if (oidc && configFile) {
    const message = `authentication has both oidc and configFile. Move the provider into ${configFile}, under jwt.`;
    node.findings.report('keys-conflict', OIDC_KEY, message);
  }

  const document = { ...(configFile ? usersConfiguration(node, configFile) : ourConfiguration(node)) };
  if (Array.isArray(document.jwt)) {
    const reserved = reservedIdentities(node.objects);
    document.jwt = document.jwt.map((one) => refusingReserved(one, reserved));
  }
  // Probes and the load balancer carry no credentials.
  document.anonymous ??= { enabled: true, conditions: HEALTH_PATHS.map((path) => ({ path })) };
  const key = configFile ? FILE_KEY : oidc && OIDC_KEY;
  const path = node.addFile('/etc/kubernetes/authentication.yaml', yaml(document), { key });

  const { flags } = node.apiServer;
  const oidcFlags = flags.given.map(({ name }) => name).filter((name) => name.startsWith('oidc-'));
  flags
    .fix({ 'authentication-config': path }, 'Set authentication.configFile instead.')
    .forbid(['anonymous-auth'], 'Anonymous requests already reach only the health paths, so remove the flag.')
    .forbid(oidcFlags, 'It conflicts with --authentication-config. Set authentication.oidc instead.');
};

function ourConfiguration(node: NodeBuilder): Mapping {
  const { version, authentication } = node.spec;
  return {
    apiVersion: `apiserver.config.k8s.io/${version.minor >= 34 ? 'v1' : 'v1beta1'}`,
    kind: 'AuthenticationConfiguration',
    jwt: authentication.oidc && [provider(node, authentication.oidc)],
  };
}

function usersConfiguration(node: NodeBuilder, name: string): Mapping {
  const documents = node.local.yaml(name, FILE_KEY, 'strict')?.values;
  if (documents?.length === 1 && isMapping(documents[0])) return documents[0];
  const message = `${name} must hold one AuthenticationConfiguration, and no other document.`;
  if (documents) node.findings.report('value-invalid', FILE_KEY, message);
  return ourConfiguration(node);
}

/** The provider as the `--oidc-*` flags would describe it, with their defaults. */
function provider(node: NodeBuilder, oidc: OidcOptions): object {
  const { issuerUrl, usernameClaim = 'sub', groupsClaim, groupsPrefix = '', requiredClaims, caFile } = oidc;
  const prefix = oidc.usernamePrefix ?? (usernameClaim === 'email' ? '' : `${issuerUrl}#`);
  return {
    issuer: {
      url: issuerUrl,
      audiences: [oidc.clientId],
      certificateAuthority: caFile && readRoots(node, caFile, [...OIDC_KEY, 'caFile']),
    },
    claimMappings: {
      username: { claim: usernameClaim, prefix: prefix === '-' ? '' : prefix },
      groups: groupsClaim ? { claim: groupsClaim, prefix: groupsPrefix } : undefined,
    },
    claimValidationRules:
      requiredClaims && Object.entries(requiredClaims).map(([claim, requiredValue]) => ({ claim, requiredValue })),
  };
}
