/** What a Linux node with systemd and kubelet has, without any file of the plan's. */
import { isWithin, PATHS } from '../protocol/conventions';

const within = (folder: string, names: string) => names.split(' ').map((name) => `${folder}/${name}`);
/** /var/run is a link to /run. */
const inRun = (names: string) => [...within('/run', names), ...within('/var/run', names)];

/** The usual images have these as files. */
export const SYSTEM_FILES = [
  ...within('/etc', 'hosts hostname resolv.conf localtime machine-id os-release passwd group shadow fstab'),
  ...within('/etc', 'nsswitch.conf profile environment shells sudoers ssh/sshd_config ssl/certs/ca-certificates.crt'),
  ...['/bin', '/usr/bin'].flatMap((folder) => within(folder, 'sh bash env curl systemctl')),
];

/** The usual images have these as folders. */
export const SYSTEM_FOLDERS = [
  ...within('', 'bin boot etc home lib media mnt opt root run sbin srv tmp usr var'),
  ...within('/usr', 'bin include lib lib/systemd lib/systemd/system local sbin share src'),
  ...within('/usr/local', 'bin etc include lib sbin share share/ca-certificates src'),
  ...within('/var', 'cache lib lib/cloud log log/journal opt run spool tmp'),
  ...within('/etc', 'ca-certificates cloud cloud/cloud.cfg.d default logrotate.d modprobe.d modules-load.d pam.d'),
  ...within('/etc', 'profile.d security ssh ssl ssl/certs sudoers.d sysctl.d tmpfiles.d udev udev/rules.d'),
  ...within('/etc', 'systemd systemd/network systemd/system systemd/system/multi-user.target.wants'),
];

/** kubelet and containerd make these folders. */
export const RUNTIME_FOLDERS = [
  ...within('/var', 'log/pods log/containers lib/kubelet lib/containerd'),
  ...['/etc/cni/net.d', PATHS.manifests],
];

const PATHS_OF_EVERY_NODE = new Set([
  ...['/', ...SYSTEM_FILES, ...SYSTEM_FOLDERS, ...RUNTIME_FOLDERS],
  ...[PATHS.kubeletKubeconfig, PATHS.seeder, ...inRun('kubeseed kubeseed/node.env xtables.lock')],
]);

/** Whatever is named in these is taken to be there. */
const TREES = [
  ...within('', 'proc sys dev boot lib lib64 bin sbin usr/bin usr/sbin usr/lib usr/libexec usr/share'),
  ...inRun('containerd systemd dbus udev log'),
  ...within('/var/lib/kubelet', 'pki pods plugins plugins_registry device-plugins pod-resources'),
];

export function isOnEveryNode(path: string): boolean {
  return PATHS_OF_EVERY_NODE.has(path) || TREES.some((tree) => isWithin(path, tree));
}
