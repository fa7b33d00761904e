/** Who may log in, and which AWS rights pods have. */
import { importPod } from './components';
import type { Import } from './context';
import { textsOf } from './setting';

const OIDC_FIELDS = {
  oidcIssuerURL: 'issuerUrl',
  oidcClientID: 'clientId',
  oidcUsernameClaim: 'usernameClaim',
  oidcUsernamePrefix: 'usernamePrefix',
  oidcGroupsClaim: 'groupsClaim',
  oidcGroupsPrefix: 'groupsPrefix',
};

export function importAccess(context: Import): void {
  const { spec } = context;
  importIamLogin(context);
  importOidc(context);
  importPodRoles(context);
  spec
    .get('authentication.kopeio')
    .leave('not supported', 'Run its server as a static pod, and name it in authentication.webhook.');
  spec.get('authorization.rbac').leave('already the default', 'RBAC is always on.');
  spec.get('authorization.alwaysAllow').leave('not supported', 'RBAC is always on, so users and pods need roles.');
}

function importIamLogin({ spec, draft }: Import): void {
  const config = spec.get('authentication.aws');
  importPod(config, 'authenticator', draft);
  for (const mapping of config.get('identityMappings').items) {
    const [arn, username, groups] = [mapping.get('arn'), mapping.get('username'), mapping.get('groups')];
    if (!arn.text) continue;
    const [list, field] = arn.text.includes(':role/') ? ['mapRoles', 'roleArn'] : ['mapUsers', 'userArn'];
    const entry = { [field]: arn.text, username: username.text, groups: textsOf(groups) };
    draft.add(`authentication.${list}`, entry, arn, username, ...groups.items);
  }
  const elsewhere =
    'Mappings that the cluster holds in a ConfigMap or in objects are not in this file. Add them to authentication.';
  config.get('backendMode').leave('not supported', elsewhere);
  config.get('clusterID').leave('not supported', "The ID in a token is always the cluster's name.");
  if (config.fields.length === 0) config.leave('already the default', `IAM login is on. ${elsewhere}`);
}

function importOidc({ spec, draft, assets }: Import): void {
  const config = spec.get('kubeAPIServer');
  for (const [field, option] of Object.entries(OIDC_FIELDS))
    draft.copy(config.get(field), `authentication.oidc.${option}`);
  for (const claim of config.get('oidcRequiredClaim').items) {
    const [, name, value] = /^([^=]+)=(.*)$/.exec(claim.text ?? '') ?? [];
    if (name) draft.setEntry('authentication.oidc.requiredClaims', name, value, claim);
  }
  const files = { oidcCAFile: 'authentication.oidc.caFile', authenticationConfigFile: 'authentication.configFile' };
  for (const [field, option] of Object.entries(files)) {
    assets.moveTo(option, config.get(field));
    config.get(field).leave('not supported', `No file asset of the masters has this path. Give the file in ${option}.`);
  }
}

function importPodRoles({ spec, draft }: Import): void {
  const discovery = spec.get('serviceAccountIssuerDiscovery');
  const switches = [
    discovery.get('enableAWSOIDCProvider'),
    spec.get('podIdentityWebhook.enabled'),
    spec.get('iam.useServiceAccountExternalPermissions'),
  ];
  for (const one of switches.filter(({ boolean }) => boolean)) draft.set('serviceAccounts.iamRoles', true, one);
  discovery
    .get('discoveryStore')
    .leave(
      'not supported',
      'The new cluster gets an issuer of its own, so that the old one keeps working. Roles of yours have to trust it too.',
    );

  for (const account of spec.get('iam.serviceAccountExternalPermissions').items) {
    const [namespace, name, policies] = [account.get('namespace'), account.get('name'), account.get('aws.policyARNs')];
    const role = { namespace: namespace.text, name: name.text, policyArns: textsOf(policies) };
    draft.add('serviceAccounts.roles', role, namespace, name, ...policies.items);
    account
      .get('aws.inlinePolicy')
      .leave('not supported', 'Make it a managed policy, or grant to addServiceAccount() in code.');
  }
}
