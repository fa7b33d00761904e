import {
  type ClusterSpec,
  type GroupSpec,
  type MachineSpec,
  OLDEST_MINOR,
  type WorkerSpec,
} from '../spec/cluster-spec';
import { selectStrings } from '../spec/data';
import { type Findings, formatKey, type Key, keyed } from '../spec/findings';

/** Families from before Nitro, on which a volume does not appear as an NVMe device. */
const XEN = /^(t[12]|m[1-4]|c[134]|r[34]|i[23]|x1e?|d2|h1|g[23]s?|p[23]|f1)\.(?!metal)/;

const NAMES = { amd64: /amd64|x86[_-]64|\bx64\b/, arm64: /arm64|aarch64/ };

export function checkMachines(spec: ClusterSpec, findings: Findings): void {
  const { masters, apiServers, workers } = spec;
  if (masters.count % 2 === 0) {
    const message = `masters.count is ${masters.count}, which survives no more failures than ${masters.count - 1} does. Use 1, 3 or 5.`;
    findings.report('masters-even', ['masters', 'count'], message);
  }
  if (XEN.test(masters.instanceType)) {
    const message = `${masters.instanceType} is not a Nitro instance, so it would not find its etcd volume. Use a newer type.`;
    findings.report('instance-type-unfit', ['masters', 'instanceType'], message);
  }

  checkArchitecture(spec, ['masters'], masters, findings);
  const groups: [GroupSpec, Key][] = keyed(workers, 'workers');
  if (apiServers) groups.push([apiServers, ['apiServers']]);
  for (const [group, key] of groups) {
    if (group.min > group.max)
      findings.report(
        'value-invalid',
        [...key, 'max'],
        `${formatKey(key)}.max is less than min, ${group.min}. Raise it.`,
      );
    checkArchitecture(spec, key, group, findings);
  }
  for (const [group, key] of keyed(workers, 'workers')) checkWorkers(spec, group, key, findings);
}

function checkWorkers({ version, workers }: ClusterSpec, group: WorkerSpec, key: Key, findings: Findings): void {
  if (['masters', 'workers'].includes(group.name) || workers.find(({ name }) => name === group.name) !== group) {
    findings.report('value-invalid', [...key, 'name'], `The name ${group.name} is taken. Give the group another.`);
  }
  const taints = new Map<string, string>();
  for (const [taint, at] of keyed(group.taints, ...key, 'taints')) {
    const identity = taint.replace(/=.*:/, ':');
    const earlier = taints.get(identity) ?? taint;
    if (earlier !== taint)
      findings.report('value-invalid', at, `The taints ${earlier} and ${taint} have one key and effect. Keep one.`);
    taints.set(identity, taint);
  }
  const oldest = Math.max(version.minor - 3, OLDEST_MINOR);
  if (group.version.minor > version.minor || group.version.minor < oldest) {
    const message = `Kubernetes ${group.version.text} on workers does not go with ${version.text} on masters. Use 1.${oldest} to 1.${version.minor}.`;
    findings.report('version-skew', [...key, 'kubernetesVersion'], message);
  }
}

function checkArchitecture(
  { artifacts }: ClusterSpec,
  group: Key,
  { instanceType, architecture, image }: MachineSpec,
  findings: Findings,
): void {
  const other = architecture === 'amd64' ? 'arm64' : 'amd64';
  const isForOther = (name: string) => NAMES[other].test(name) && !NAMES[architecture].test(name);
  const mismatch = (key: Key, what: string) =>
    findings.report(
      'architecture-mismatch',
      key,
      `${what} is for ${other}, but ${instanceType} is ${architecture}. Change one of them.`,
    );

  if (isForOther(image)) {
    mismatch([...group, 'image'], `The image ${image}`);
  } else if (!NAMES[architecture].test(image)) {
    findings.report(
      'not-checked',
      [...group, 'image'],
      `Whether the image fits ${instanceType} is checked at deploy, before anything is launched.`,
    );
  }
  for (const [name, override] of Object.entries(artifacts)) {
    const [url = ''] = [
      ...(architecture === 'arm64' ? selectStrings(override, 'arm64.url') : []),
      ...selectStrings(override, 'url'),
    ];
    if (isForOther(url)) mismatch(['artifacts', name], `The download of ${name}`);
  }
}
