/** The settings of the API server, the controllers and kube-proxy. */
import type { Import } from './context';
import type { Draft } from './draft';
import { type Component, importFlags } from './flags';
import type { Setting } from './setting';

const OLD_ISSUER = "The new cluster signs its tokens with a new key, so it cannot share the old cluster's issuer.";

/** No table lists the cloud controller's flags. It shares these with the controller manager. */
const CLOUD_CONTROLLER_FIELDS =
  /^(logLevel|featureGates|controllers|cloudProvider|leaderElect.*|useServiceAccountCredentials|configureCloudRoutes|allocateNodeCIDRs)$/i;

export function importComponents(context: Import): void {
  const { spec, draft, target } = context;
  importApiServerOptions(context);

  const pods: [Setting, Component][] = [
    [spec.get('kubeAPIServer'), { program: 'kube-apiserver', key: 'apiServer' }],
    [spec.get('kubeControllerManager'), { program: 'kube-controller-manager', key: 'controllerManager' }],
    [spec.get('kubeScheduler'), { program: 'kube-scheduler', key: 'scheduler' }],
  ];
  for (const [config, component] of pods) {
    importPod(config, component.key, draft);
    importFlags(flagFieldsOf(config), component, draft, target);
  }

  const cloud = spec.get('cloudControllerManager');
  const cloudController = { program: 'cloud-controller-manager', key: 'cloudController' };
  importPod(cloud, cloudController.key, draft);
  const shared = flagFieldsOf(cloud).filter(({ name }) => CLOUD_CONTROLLER_FIELDS.test(name));
  importFlags(shared, cloudController, draft, target, 'kube-controller-manager');
  if (cloud.fields.length === 0) cloud.leave('already the default', 'The cloud controller is on.');

  importKubeProxy(context);
}

/** A static pod's image, resources and environment. */
export function importPod(config: Setting, key: string, draft: Draft): void {
  draft.copy(config.get('image'), `${key}.image`);
  for (const resource of ['cpu', 'memory']) {
    draft.copy(config.get(`${resource}Request`), `${key}.resources.requests.${resource}`);
    draft.copy(config.get(`${resource}Limit`), `${key}.resources.limits.${resource}`);
  }
  importEnvironment(config.get('env').items, `${key}.env`, draft);
}

export function importEnvironment(variables: Setting[], path: string, draft: Draft): void {
  for (const variable of variables) {
    const [name, value] = [variable.get('name'), variable.get('value')];
    if (name.text && value.text !== undefined) draft.setEntry(path, name.text, value.text, name, value);
  }
}

function flagFieldsOf(config: Setting): Setting[] {
  return [...config.fields, ...config.get('leaderElection').fields];
}

/** The flags that `cluster.yaml` has an option for, or that belong to the old cluster. */
function importApiServerOptions({ spec, draft, assets }: Import): void {
  const config = spec.get('kubeAPIServer');
  draft.copy(config.get('auditLogPath'), 'audit.logPath');
  assets.moveTo('audit.policyFile', config.get('auditPolicyFile'));

  if (config.get('anonymousAuth').boolean === false)
    config.get('anonymousAuth').leave('already the default', 'Anonymous requests reach only the health checks.');
  for (const name of ['serviceAccountIssuer', 'additionalServiceAccountIssuers', 'serviceAccountJWKSURI'])
    config.get(name).leave('not supported', OLD_ISSUER);
  config
    .get('tokenAuthFile')
    .leave('not supported', 'Name the users in authentication.staticTokens. They get new tokens.');
  config.get('disableBasicAuth').leave('obsolete', 'Kubernetes has no basic authentication any more.');
}

function importKubeProxy({ spec, draft, target }: Import): void {
  const config = spec.get('kubeProxy');
  const enabled = config.get('enabled');
  if (enabled.boolean === true) enabled.leave('already the default', 'kube-proxy is on.');
  else if (enabled.boolean === false && draft.get('addons.podNetwork') !== 'none')
    enabled.leave(
      'not supported',
      'Our pod networks need kube-proxy, so it is on. To run without it, bring your own network.',
    );
  else draft.copy(enabled, 'addons.kubeProxy.enabled', 'boolean');

  draft.copy(config.get('image'), 'addons.kubeProxy.image');
  importFlags(config.fields, { program: 'kube-proxy', key: 'addons.kubeProxy' }, draft, target);
}
