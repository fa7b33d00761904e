import { isDenial } from '../../aws/errors';
import { progressOf } from '../../protocol/progress';
import type { Rollout } from '../../protocol/rollout';
import { findBackup } from '../../store/backups';
import { healerState } from '../../store/healer';
import { keys } from '../../store/keys';
import type { LoginStatus, MasterStatus } from '../../store/records';
import { loginStatuses, MASTER_STATUS, readReport } from '../../store/reports';
import { getJson } from '../../store/store';
import { printable, table, timeText } from '../table';
import { addonStates, addonTable } from './addon-status';
import type { Deployment } from './deployment';
import { healerText } from './healer';
import { keySections, keyStatus } from './key-status';

type Master = Awaited<ReturnType<typeof mastersOf>>[number];
type Mappings = Awaited<ReturnType<typeof mappingsOf>>[number];

export async function status(deployment: Deployment, { json }: { json?: boolean }): Promise<void> {
  const { record, store, stack, fleet } = deployment;
  const [masters, stackStatus, lastBackup, rollout, healer, addons, rotation] = await Promise.all([
    mastersOf(deployment),
    fleet.stackStatus(stack),
    findBackup(store),
    getJson<Rollout>(store, keys.rollout).then((found) => found && summaryOf(found), unlessDenied),
    record.masters.length > 1 ? healerState(store, Date.now()).catch(unlessDenied) : undefined,
    addonStates(store).catch(unlessDenied),
    keyStatus(store).catch(unlessDenied),
  ]);
  const mappings = await mappingsOf(deployment, masters);
  const { name, kubernetesVersion } = record;
  if (json)
    return console.log(
      JSON.stringify(
        { name, kubernetesVersion, stackStatus, masters, mappings, addons, rollout, rotation, healer, lastBackup },
        null,
        2,
      ),
    );

  const sections = [
    `${name}: Kubernetes ${kubernetesVersion}, ${stack} is ${stackStatus}`,
    masterTable(masters),
    ...new Set(masters.flatMap(({ etcdAlarms = [] }) => etcdAlarms).map(alarmText)),
    ...(mappings.length > 0 ? [mappingTable(mappings)] : []),
    ...(addons?.length ? [addonTable(addons)] : []),
    ...(rollout ? [rollout.progress.join('\n')] : []),
    ...(rotation ? keySections(rotation) : []),
    ...(healer ? [healerText(healer)] : []),
    `Last backup: ${lastBackup ? `${lastBackup.id} (${lastBackup.reason})` : 'none'}`,
  ];
  console.log(printable(sections.join('\n\n')));
}

/**
 * Turns a denial into no answer. A policy that was written for 0.1.0 does not cover the newer objects, and should still
 * serve for the rest.
 */
function unlessDenied(error: Error): undefined {
  if (!isDenial(error.cause)) throw error;
  console.error(`${error.message}, because access is denied. That part is left out.`);
}

function summaryOf(rollout: Rollout) {
  const { phase, started, since, step, failure, notes } = rollout;
  return {
    phase,
    started: new Date(started),
    changed: new Date(since),
    step: step && { master: step.slot, action: step.action },
    failure,
    notes,
    progress: progressOf(rollout),
  };
}

async function mastersOf(deployment: Deployment) {
  const reports = (await deployment.masters()).map(async (master) => {
    const said = await readReport(deployment.store, keys.status(master.slot), MASTER_STATUS);
    // A status that an earlier instance of this slot has left no longer holds.
    const { time, instance, ...state }: Partial<MasterStatus> = said && said.instance === master.instance ? said : {};
    return { ...master, ...state, reported: time };
  });
  return Promise.all(reports);
}

/** Each master that is in service, whether or not it has reported, and each API-server-only node that has. */
async function mappingsOf({ store, record }: Deployment, masters: Master[]) {
  if (!record.adminRoleArn) return [];
  const [ofMasters, others] = await Promise.all([loginStatuses(store, 'masters'), loginStatuses(store, 'apiServers')]);
  const row = (node: string, instance: string, { time, ...state }: Partial<LoginStatus> = {}) => ({
    node,
    ...state,
    instance,
    inForce: Boolean(state.since) && !state.problem,
    reported: time,
  });
  return [
    ...masters.flatMap(({ slot, instance }) =>
      instance
        ? row(
            slot,
            instance,
            ofMasters.find((one) => one.instance === instance),
          )
        : [],
    ),
    ...others.map((one) => row('api-server', one.instance, one)),
  ];
}

function masterTable(masters: Master[]): string {
  const percent = (value?: number) => (value === undefined ? '-' : `${value}%`);
  const rows = masters.map((master) => [
    master.slot,
    master.instance ?? '-',
    healthOf(master),
    master.revision?.slice(0, 12) ?? '-',
    master.certificateExpires ? timeText(master.certificateExpires) : '-',
    percent(master.volumeUsedPercent),
    percent(master.quotaUsedPercent),
    master.reported ? timeText(master.reported) : '-',
  ]);
  const head = ['MASTER', 'INSTANCE', 'HEALTH', 'REVISION', 'CERTIFICATE EXPIRES', 'VOLUME', 'QUOTA', 'REPORTED'];
  return table([head, ...rows]);
}

/** The load balancer's check only reads, so it passes while etcd refuses every write. */
function healthOf({ instance, healthy, etcdAlarms }: Master): string {
  if (!healthy) return instance ? 'unhealthy' : 'empty';
  return etcdAlarms?.length ? 'read-only' : 'healthy';
}

function alarmText(alarm: string): string {
  return alarm === 'NOSPACE'
    ? 'etcd is full and refuses writes. Delete objects or raise its quota, and it recovers by itself.'
    : `etcd has raised the alarm ${alarm}.`;
}

function mappingTable(mappings: Mappings[]): string {
  const rows = mappings.map(({ node, instance, sha256, since, problem }) => [
    node,
    instance,
    sha256?.slice(0, 12) ?? '-',
    problem ? `not current: ${problem}` : since ? `in force since ${timeText(since)}` : 'not reported',
  ]);
  return table([['NODE', 'INSTANCE', 'IAM MAPPINGS', 'STATE'], ...rows]);
}
