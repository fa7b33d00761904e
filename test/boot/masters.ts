/** What the tests of rollouts look at on running masters. */
import { readFileSync } from 'node:fs';
import { keys } from '../../lib/store/keys';
import { getJson } from '../../lib/store/store';
import { journal, masterGroups, until } from './lab';

export const API_MANIFEST = '/etc/kubernetes/manifests/kube-apiserver.yaml';
const PROGRAMS = /^\S*\/(kube-apiserver|kube-controller-manager|kube-scheduler|etcd|kubelet|containerd|authenticator)$/;

export const mastersOf = (rehearsal) => masterGroups(rehearsal).map(({ instances }) => instances[0]);

export const storeOf = (stack) => stack.rehearsal.s3.store(stack.output('StoreBucket'));
export const rolloutOf = (stack) => getJson(storeOf(stack), keys.rollout);

export function stepBegins(stack, action, slot = undefined) {
  const probe = async () => {
    const { step } = (await rolloutOf(stack)) ?? {};
    return step?.action === action && step.slot === (slot ?? step.slot) && step;
  };
  return until(`the step ${action}`, probe, 400);
}

/** The process ID and arguments of each of a node's real servers, by name. Those of a trial are on another network. */
export async function serversOn({ guest }) {
  const rows = (await guest.run('ps', '-ewwo', 'netns=,pid=,args=')).trim().split('\n');
  const [[network], ...others] = rows.map((row) => row.trim().split(/\s+/));
  const servers = others.filter(([own, , program]) => own === network && PROGRAMS.test(program));
  return Object.fromEntries(servers.map(([, pid, program, ...args]) => [PROGRAMS.exec(program)[1], { pid, args }]));
}

export const allServers = (rehearsal) => Promise.all(mastersOf(rehearsal).map(serversOn));

/** For each master, the names of the servers that are other processes than they were. */
export function restartedBetween(before, after) {
  return before.map((servers, index) =>
    Object.keys(servers)
      .filter((name) => servers[name].pid !== after[index][name]?.pid)
      .sort(),
  );
}

/** Waits until each master's kubelet has heard from its API server. Before that, a switch has to restart it. */
export function kubeletsCaughtUp(rehearsal) {
  const hasCaughtUp = async (master) => {
    const { kubelet } = await serversOn(master);
    return (await journal(master.guest, `_PID=${kubelet.pid}`)).includes('Watching apiserver');
  };
  return Promise.all(mastersOf(rehearsal).map((master) => until('kubelet to catch up', () => hasCaughtUp(master))));
}

/** Whether each master's API server really runs with an argument. */
export async function runningWith(rehearsal, argument) {
  return (await allServers(rehearsal)).map((servers) => servers['kube-apiserver']?.args.includes(argument));
}

/** How often etcd has had a new leader. */
export async function raftTerm({ guest }) {
  const { authority, certificate, key } = JSON.parse(readFileSync(guest.path('/etc/kubeseed/agent.json'))).etcd;
  const access = [
    '--endpoints=https://127.0.0.1:2379',
    `--cacert=${authority}`,
    `--cert=${certificate}`,
    `--key=${key}`,
  ];
  return JSON.parse(await guest.run('etcdctl', ...access, 'endpoint', 'status', '--write-out=json'))[0].Status.raftTerm;
}

/** Every live set in the store, by key. */
export async function liveSetsOf(stack) {
  const store = storeOf(stack);
  const listed = await store.list('v1/nodes/masters/live/');
  return Object.fromEntries(await Promise.all(listed.map(async (key) => [key, String(await store.get(key))])));
}

/**
 * The second instance to be launched cannot read its seed, and soon says so. Gives back the addresses of all launches.
 */
export function breakSecondLaunch({ ec2, s3 }) {
  const launches = [];
  ec2.beforeLaunch = (request) => {
    const isSecond = launches.push(request.address) === 2;
    s3.fault = (key) => (isSecond && key.includes('/revisions/') ? 500 : undefined);
    return isSecond
      ? { ...request, userData: request.userData.replace(/^BOOT_SECONDS=.*/m, 'BOOT_SECONDS=10') }
      : request;
  };
  return launches;
}
