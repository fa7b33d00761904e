/** kubelet's settings. Those without a flag go into a KubeletConfiguration beside `cluster.yaml`. */
import { splitList } from '../../../plan/flags';
import { stringifyYaml } from '../../../spec/yaml';
import { resolvePlain } from '../../../spec/yaml/scalars';
import type { Import } from './context';
import type { Section } from './draft';
import { importFlags } from './flags';
import type { Setting } from './setting';

const HEAD = { apiVersion: 'kubelet.config.k8s.io/v1beta1', kind: 'KubeletConfiguration' };

/** What our KubeletConfiguration sets, by kops's names. */
const OURS = {
  anonymousAuth: 'false',
  authenticationTokenWebhook: 'true',
  authorizationMode: 'Webhook',
  cgroupDriver: 'systemd',
  readOnlyPort: '0',
  rotateCertificates: 'true',
};

const MAP_FLAGS = ['feature-gates', 'kube-reserved', 'node-labels', 'system-reserved'];

export function importClusterKubelet(context: Import): void {
  const shared = context.spec.get('kubelet');
  importKubelet(shared, context.draft, 'kubelet', context);
  leaveServersKubelet(context.spec.get('masterKubelet'), context);
}

/** `section` is the cluster or a worker group, and `name` that of the side file. */
export function importKubelet(config: Setting, section: Section, name: string, { spec, draft, target }: Import): void {
  // A group's value has to be kept if it takes back what the cluster's settings have changed.
  const inherited = config === spec.get('kubelet') ? undefined : spec.get('kubelet');
  for (const [field, value] of Object.entries(OURS))
    if (config.get(field).spelled === value && (inherited?.get(field).spelled ?? value) === value)
      config.get(field).leave('already the default', 'Our KubeletConfiguration has it.');
  importFlags(config.fields, { program: 'kubelet', key: 'kubelet' }, section, target);
  if (inherited) mergeMaps(section, draft);

  const known = target.release.configuration(HEAD.apiVersion, HEAD.kind) ?? {};
  const fields = config.fields.filter((one) => !one.isAccountedFor && one.text && Object.hasOwn(known, one.name));
  if (fields.length === 0) return;
  const values = fields.map(({ name: field, text = '' }) => [field, resolvePlain(text)] as const);
  const file = draft.addSideFile(
    'kubelet',
    `${name}.yaml`,
    stringifyYaml([{ ...HEAD, ...Object.fromEntries(values) }]),
  );
  section.set('kubelet.configFile', file, ...fields);
}

/** kops merges a group's maps, such as its feature gates, with the cluster's. A group's flag replaces the cluster's. */
function mergeMaps(group: Section, cluster: Section): void {
  const flagsOf = (section: Section) => (section.get('kubelet.flags') ?? {}) as Partial<Record<string, string>>;
  for (const flag of MAP_FLAGS) {
    const [own, shared] = [flagsOf(group)[flag], flagsOf(cluster)[flag]];
    if (!own || !shared) continue;
    const entries = new Map(splitList(`${shared},${own}`).map((entry) => [entry.replace(/=.*/, ''), entry]));
    group.setEntry('kubelet.flags', flag, [...entries.values()].join(','));
  }
}

/** Masters and API-server-only nodes have the cluster's `kubelet`, and no settings of their own. */
export function leaveServersKubelet(config: Setting, { spec }: Import): void {
  const ours: Partial<Record<string, string>> = OURS;
  for (const field of config.fields)
    if (
      field.spelled !== undefined &&
      field.spelled === (spec.get('kubelet').get(field.name).spelled ?? ours[field.name])
    )
      field.leave('already the default', "The masters have the cluster's kubelet settings, which say the same.");
  config.leave(
    'not supported',
    "The masters have the cluster's kubelet settings. Put it there, and take it back in workers[].kubelet.",
  );
}
