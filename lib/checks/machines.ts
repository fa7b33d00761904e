import type { ClusterSpec, GroupSpec, MachineSpec } from '../spec/cluster-spec';
import { selectStrings } from '../spec/data';
import { type Findings, formatKey, type Key } from '../spec/findings';

/** Families from before Nitro, on which a volume does not appear as an NVMe device. */
const XEN = /^(t[12]|m[1-4]|c[134]|r[34]|i[23]|x1e?|d2|h1|g[23]s?|p[23]|f1)\.(?!metal)/;

const NAMES = { amd64: /amd64|x86[_-]64|\bx64\b/, arm64: /arm64|aarch64/ };

/** Checks the machines of the masters and of the API-server-only nodes. */
export function checkMachines(spec: ClusterSpec, findings: Findings): void {
  const { masters, apiServers } = spec;
  if (masters.count % 2 === 0) {
    const message = `masters.count is ${masters.count}, which survives no more failures than ${masters.count - 1} does. Use 1, 3 or 5.`;
    findings.report('masters-even', ['masters', 'count'], message);
  }
  if (XEN.test(masters.instanceType)) {
    const message = `${masters.instanceType} is not a Nitro instance, so it would not find its etcd volume. Use a newer type.`;
    findings.report('instance-type-unfit', ['masters', 'instanceType'], message);
  }

  checkArchitecture(spec, ['masters'], masters, findings);
  if (apiServers) checkGroup(spec, apiServers, ['apiServers'], findings);
}

export function checkGroup(spec: ClusterSpec, group: GroupSpec, key: Key, findings: Findings): void {
  if (group.min > group.max)
    findings.report(
      'value-invalid',
      [...key, 'max'],
      `${formatKey(key)}.max is less than min, ${group.min}. Raise it.`,
    );
  checkArchitecture(spec, key, group, findings);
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
