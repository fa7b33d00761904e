/**
 * Drop-ins are merged here, and not by containerd's `imports`. Version 1.7 replaces a plugin's whole section with an
 * import's (containerd/containerd#5837), and 2.3 exits on one of a later version than the file that imports it (#12891).
 */
import { parse, stringify, TomlError } from 'smol-toml';
import { text } from '../../protocol/content';
import type { Content } from '../../protocol/seed';
import { readAsset } from '../../spec/assets';
import { isMapping, type Mapping } from '../../spec/data';
import { type Key, keyed } from '../../spec/findings';
import { merged } from '../merge';
import type { NodeBuilder } from '../node-builder';

export const HOSTS_FOLDER = '/etc/containerd/certs.d';

const CRI = 'io.containerd.grpc.v1.cri';

/** For each version of the configuration: our part of it, and the plugins that hold its two halves. */
const VERSIONS = {
  2: { asset: 'host/containerd.toml', runtime: CRI, images: CRI },
  3: {
    asset: 'host/containerd-3.toml',
    runtime: 'io.containerd.cri.v1.runtime',
    images: 'io.containerd.cri.v1.images',
  },
};

type Version = keyof typeof VERSIONS;

interface DropIn {
  readonly name: string;
  readonly key: Key;
  /** Absent if the file is the same in both. */
  readonly version?: Version;
  readonly table: Mapping;
}

/**
 * Our configuration, with a worker group's drop-ins on top, field by field. `key` is their option, if there are any.
 */
export function containerdConfiguration(node: NodeBuilder, sandboxImage: string): { content: Content; key?: Key } {
  const ours = (version: Version) => readAsset(VERSIONS[version].asset).replace('@SANDBOX_IMAGE@', () => sandboxImage);
  const key = [...(node.workers?.key ?? []), 'containerd', 'configFiles'];
  const names = keyed(node.workers?.options.containerd?.configFiles, ...key);
  const dropIns = names.flatMap(([name, at]) => readDropIn(node, name, at) ?? []);
  if (dropIns.length === 0) return { content: text(ours(2)) };

  const { name: first, version = 2 } = dropIns.find((one) => one.version) ?? {};
  for (const other of dropIns.filter((one) => (one.version ?? version) !== version)) {
    const message = `${other.name} is of version ${other.version}, but ${first} is of ${version}. Write them for one version.`;
    node.findings.report('keys-conflict', other.key, message);
  }
  const whole = dropIns.map(({ table }) => table).reduce(merged, parseToml(ours(version)));
  const { runtime, images } = VERSIONS[version];
  const [runtimes, registry] = [tableAt(whole, 'plugins', runtime), tableAt(whole, 'plugins', images, 'registry')];
  followKubeletsCgroups(runtimes);
  // containerd exits if it has both, and older files have the single folder.
  if (tableAt(runtimes, 'cni').bin_dir) delete tableAt(runtimes, 'cni').bin_dirs;
  for (const fault of [...runtimeFaults(runtimes), ...registryFaults(registry), ...pluginFaults(whole)])
    node.findings.report('setting-breaks-boot', key, `With these files, ${fault}.`);
  return { content: text(stringify(whole, { numbersAsFloat: true })), key };
}

/** Go tells `1` from `1.0`, so integers are kept apart. */
function parseToml(source: string): Mapping {
  return parse(source, { integersAsBigInt: true });
}

function readDropIn({ local, findings }: NodeBuilder, name: string, key: Key): DropIn | undefined {
  const refuse = (fault: string, rule: 'value-invalid' | 'input-ignored' = 'value-invalid'): undefined => {
    findings.report(rule, key, `${name} ${fault}.`);
  };
  const source = local.text(name, key);
  if (source === undefined) return undefined;
  let table: Mapping;
  try {
    table = parseToml(source);
  } catch (error) {
    // Its message quotes the line, which may hold a password.
    if (error instanceof TomlError)
      return refuse(`is not TOML, from line ${error.line}, column ${error.column}. Mend it`);
    throw error;
  }
  if (Object.keys(table).length === 0) return refuse('is empty. Fill it, or drop it', 'input-ignored');

  const plugins = tableAt(table, 'plugins');
  const spelledFor = versionOf(plugins);
  const stated = ([2, 3] as const).find((one) => table.version === BigInt(one));
  const version = stated ?? spelledFor;
  if ('cri' in plugins || (table.version !== undefined && !stated))
    return refuse("is not of containerd's configuration version 2 or 3. Write it for one of them");
  if (spelledFor && spelledFor !== version)
    return refuse(
      `says version ${version}, but has the sections of ${spelledFor}, which containerd would pass over. Change its version`,
    );
  return { name, key, version, table };
}

/** The version that has these sections, if only one does. */
function versionOf(plugins: Mapping): Version | undefined {
  if (VERSIONS[3].runtime in plugins || VERSIONS[3].images in plugins) return 3;
  return ['containerd', 'cni', 'registry', 'sandbox_image'].some((name) => name in tableAt(plugins, CRI))
    ? 2
    : undefined;
}

/** A runtime that goes through runc's shim uses cgroupfs unless it is told otherwise, and kubelet uses systemd. */
function followKubeletsCgroups(cri: Mapping): void {
  for (const [, runtime] of runcRuntimes(cri))
    runtime.options = { SystemdCgroup: true, ...tableAt(runtime, 'options') };
}

function runcRuntimes(cri: Mapping): [string, Mapping][] {
  return Object.entries(tableAt(cri, 'containerd', 'runtimes')).flatMap(([name, one]): [string, Mapping][] =>
    isMapping(one) && one.runtime_type === 'io.containerd.runc.v2' ? [[name, one]] : [],
  );
}

function runtimeFaults(cri: Mapping): string[] {
  const { default_runtime_name: usual = 'runc' } = tableAt(cri, 'containerd');
  const isDefined = typeof usual === 'string' && usual in tableAt(cri, 'containerd', 'runtimes');
  const withCgroupfs = runcRuntimes(cri).filter(([, one]) => tableAt(one, 'options').SystemdCgroup !== true);
  return [
    ...(isDefined ? [] : ['default_runtime_name names no runtime. Define that runtime, or remove the field']),
    ...withCgroupfs.map(
      ([name]) => `the runtime ${name} has SystemdCgroup off, but kubelet uses systemd. Remove the field`,
    ),
  ];
}

function registryFaults({ config_path: folders, mirrors }: Mapping): string[] {
  if (folders === '' || !isMapping(mirrors) || Object.keys(mirrors).length === 0) return [];
  return ['containerd has both registry.mirrors and config_path, and serves no pods. Use containerd.mirrors instead'];
}

function pluginFaults({ disabled_plugins: disabled }: Mapping): string[] {
  const isOff = Array.isArray(disabled) && disabled.some((name) => /(^|\.)cri(\.|$)/.test(String(name)));
  return isOff ? ['disabled_plugins turns off the plugin that kubelet calls. Remove it from that list'] : [];
}

/**
 * The TOML table at a path, or an empty one if there is none. A plugin's name has dots, so the path comes in separate
 * steps.
 */
function tableAt(root: Mapping, ...steps: string[]): Mapping {
  return steps.reduce<Mapping>((table, step) => (isMapping(table[step]) ? table[step] : {}), root);
}
