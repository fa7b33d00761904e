/** Writes `assets/releases/` and `assets/systemd.json` by asking the real programs. Arguments choose among its parts. */
import type { Names } from '../../lib/checks/releases/tables';
import { run } from '../../lib/rehearsal/processes';
import { isSealed, runSealed } from '../../lib/rehearsal/seal';
import { installTools, KUBERNETES_VERSIONS, type Tools } from '../../lib/rehearsal/tools';
import { kubernetesPrograms } from '../../lib/rehearsal/tools/packages';
import { minorOf } from '../../lib/spec/values';
import { prepareHost } from '../host';
import { etcdTables } from './etcd';
import { kubernetesTables } from './kubernetes';
import { writeSystemdTable } from './systemd';
import { writeTable } from './write';

async function writeKubernetesTables(tools: Tools): Promise<void> {
  let previous: Names | undefined;
  for (const version of KUBERNETES_VERSIONS.toReversed()) {
    const tables = await kubernetesTables(await kubernetesPrograms(version), tools.etcd, previous);
    for (const [name, table] of Object.entries(tables))
      writeTable(`Kubernetes 1.${minorOf(version)}`, name, table as object);
    previous = tables.names;
  }
}

async function writeEtcdNames(tools: Tools): Promise<void> {
  const { version, names } = await etcdTables(tools.etcd);
  writeTable(`etcd 3.${minorOf(version)}`, 'names', names);
}

const PARTS = { kubernetes: writeKubernetesTables, etcd: writeEtcdNames, systemd: writeSystemdTable };

async function main(chosen: string[]): Promise<void> {
  if (!isSealed()) {
    await prepareHost();
    await installTools();
    process.exitCode = await runSealed([process.execPath, ...process.execArgv, __filename, ...chosen]);
    return;
  }
  await run(['ip', 'link', 'set', 'lo', 'up']);
  const tools = await installTools();
  for (const [name, write] of Object.entries(PARTS))
    if (chosen.length === 0 || chosen.includes(name)) await write(tools);
}

void main(process.argv.slice(2));
