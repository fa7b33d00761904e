/** kops's `hooks` and `sysctlParameters`, which become systemd units. */
import type { Import } from './context';
import { distribute } from './groups';
import { type Setting, textsOf } from './setting';

const UNIT_TYPE = /\.(service|socket|device|mount|automount|swap|target|path|timer|slice|scope)$/;

/** The seed arrives after systemd has applied `/etc/sysctl.d`, and containerd's unit applies our own file again. */
const SYSCTL_UNIT = `[Unit]
Description=Apply the kernel settings from kops
After=containerd.service
Before=kubelet.service

[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=/usr/lib/systemd/systemd-sysctl
`;

export function importHooks({ spec, groups, draft }: Import): void {
  // As in kops, a hook without a name is numbered by its place.
  const nameOf = (hook: Setting) => {
    const name =
      hook.get('name').text ?? `kops-hook-${hook.name}${spec.get('hooks').items.includes(hook) ? '' : '-ig'}`;
    return UNIT_TYPE.test(name) ? name : `${name}.service`;
  };
  for (const { entry: hook, nodes } of distribute('hooks', spec, groups, nameOf)) {
    const [name, manifest] = [nameOf(hook), hook.get('manifest').text];
    if (hook.get('disabled').boolean) {
      hook.leave('not supported', 'It turns a unit off. If your machine image has that unit, mask it there.');
    } else if (hook.get('execContainer').isSet || !manifest) {
      hook.leave(
        'not supported',
        'Only a hook with a manifest becomes a unit. Run a container as a DaemonSet or a static pod.',
      );
    } else {
      const text = hook.get('useRawManifest').boolean ? manifest : unitAround(manifest, name, hook);
      const used = ['name', 'manifest', 'useRawManifest', 'disabled'].map((field) => hook.get(field));
      draft.add(
        'units',
        { name, source: draft.addSideFile('units', name, text), nodes },
        ...used,
        ...hook.get('roles').items,
      );
    }
  }
}

/** A hook's manifest is only the `[Service]` section. */
function unitAround(manifest: string, name: string, hook: Setting): string {
  const [requires, before] = [hook.get('requires'), hook.get('before')];
  for (const item of [...requires.items, ...before.items]) item.carry('units');
  const order = [
    ...textsOf(requires).map((unit) => `Requires=${unit}`),
    ...textsOf(before).map((unit) => `Before=${unit}`),
  ];
  return ['[Unit]', `Description=${name}, from kops`, ...order, '', '[Service]', `${manifest.trimEnd()}\n`].join('\n');
}

export function importSysctls({ spec, groups, draft }: Import): void {
  const kinds = [...new Set(['masters', ...groups.map(({ kind }) => kind)])];
  const receivers = new Set<string>();
  const addFile = (path: string, owners: Setting[], nodes: string[]) => {
    const lines = owners.flatMap((owner) => owner.get('sysctlParameters').items.filter(({ text }) => text));
    if (lines.length === 0) return;
    const content = [...new Set(lines.map(({ text }) => `${text}\n`))].join('');
    draft.add('files', { path, content, nodes }, ...lines);
    for (const name of nodes) receivers.add(name);
  };
  // A file's name decides its turn, so a group's settings go on top of the cluster's.
  addFile('/etc/sysctl.d/99-kops-cluster.conf', [spec], kinds);
  for (const name of new Set(groups.map((group) => group.name))) {
    const owners = groups.filter((group) => group.name === name).map((group) => group.spec);
    addFile('/etc/sysctl.d/99-kops-group.conf', owners, [name]);
  }
  if (receivers.size === 0) return;
  const nodes = kinds.every((kind) => receivers.has(kind)) ? kinds : [...receivers];
  const name = 'kops-sysctl.service';
  draft.add('units', { name, source: draft.addSideFile('units', name, SYSCTL_UNIT), nodes });
}
