/** What the tests of rotations look at. */
import { readFileSync, writeFileSync } from 'node:fs';
import { request } from 'node:https';
import { join } from 'node:path';
import { writeTree } from '../../lib/rehearsal/machine/machine-image';
import { start, stop } from '../../lib/rehearsal/processes';
import { keys } from '../../lib/store/keys';
import { getJson } from '../../lib/store/store';
import { etcdctl } from './etcd';
import { until } from './lab';
import { storeOf } from './masters';
import { TOOLBOX } from './pods';

const PKI = '/etc/kubernetes/pki';

export const keyringOf = (stack) => getJson(storeOf(stack), keys.keyring);
export const secretOf = async (stack, name) => String(await storeOf(stack).get(keys.secret(name)));

export function turnBegins(stack, step, slot) {
  const probe = async () => {
    const { round } = await keyringOf(stack);
    return round?.step === step && round.turn?.slot === slot;
  };
  return until(`the turn of ${slot} to ${step}`, probe, 900);
}

/** Copies of a node's client certificates and keys as they are now, as a thief would have them. */
export function stealFrom({ guest }) {
  const pairOf = (name) => ({
    cert: readFileSync(guest.path(`${PKI}/${name}.crt`), 'utf8'),
    key: readFileSync(guest.path(`${PKI}/${name}.key`), 'utf8'),
  });
  return { admin: pairOf('admin/client'), etcd: pairOf('apiserver-etcd-client'), proxy: pairOf('front-proxy-client') };
}

/** The status that a server inside the cluster answers a client certificate with, or 0 if it ends the handshake. */
export async function statusFrom({ guest }, url, { cert, key }) {
  writeTree(guest.path('/'), { '/root/client.pem': cert + key });
  const curl = `curl -sk -m10 -o /dev/null -w '%{http_code}' --cert /root/client.pem ${url} || true`;
  return Number(await guest.run('sh', '-c', curl));
}

/** The names of the encryption keys that anything in a member's database file is under, in use or not. */
export async function keysInDatabase({ guest }) {
  await etcdctl(guest, 'snapshot', 'save', '/root/snapshot.db');
  const found = readFileSync(guest.path('/root/snapshot.db'), 'latin1').match(
    /(?<=k8s:enc:secretbox:v1:)kubeseed-\d+/g,
  );
  return [...new Set(found)].sort();
}

/**
 * A real server that delegates its authentication as aggregated API servers do, with the same library: a scheduler for
 * no pod. It has a static token and verifies no server, so it runs unchanged through any rotation.
 */
export function startDelegatingServer(stack, token) {
  const { folder, tools } = stack.rehearsal;
  const [kubeconfig, config, port] = [join(folder, 'delegating.conf'), join(folder, 'delegating.json'), 10300];
  const cluster = { server: stack.output('Server'), 'insecure-skip-tls-verify': true };
  const access = {
    clusters: [{ name: 'it', cluster }],
    users: [{ name: 'it', user: { token } }],
    contexts: [{ name: 'it', context: { cluster: 'it', user: 'it' } }],
    'current-context': 'it',
  };
  writeFileSync(kubeconfig, JSON.stringify(access));
  const settings = {
    apiVersion: 'kubescheduler.config.k8s.io/v1',
    kind: 'KubeSchedulerConfiguration',
    clientConnection: { kubeconfig },
    leaderElection: { leaderElect: false },
    profiles: [{ schedulerName: 'nobody' }],
  };
  writeFileSync(config, JSON.stringify(settings));
  const flags = [`--config=${config}`, '--bind-address=127.0.0.1', `--secure-port=${port}`];
  const delegation = [`--authentication-kubeconfig=${kubeconfig}`, `--authorization-kubeconfig=${kubeconfig}`];
  const child = start([join(tools.kubernetes, 'kube-scheduler'), ...flags, ...delegation], `${config}.log`);

  const headers = { 'X-Remote-User': 'someone', 'X-Remote-Group': 'system:masters' };
  const statusFor = (client) =>
    new Promise((resolve, reject) => {
      const options = { ...client, headers, agent: false, rejectUnauthorized: false };
      request(`https://127.0.0.1:${port}/metrics`, options, (response) => resolve(response.resume().statusCode))
        .on('error', reject)
        .end();
    });
  return { statusFor, stop: () => stop(child) };
}

/** A pod that calls the API as client-go does: it reads the CA once, and its token each time. It logs each outcome. */
export function callerSpec() {
  const folder = '/var/run/secrets/kubernetes.io/serviceaccount';
  const curl = `curl -s -m5 -o /dev/null -w '%{http_code}' --cacert /dev/shm/ca.crt -H "Authorization: Bearer $(<${folder}/token)"`;
  const script = `trap exit TERM; echo "$(<${folder}/ca.crt)" >/dev/shm/ca.crt
    while :; do echo "$(${curl} https://100.64.0.1/api; echo " $?")"; sleep 2; done`;
  return {
    hostNetwork: true,
    tolerations: [{ operator: 'Exists' }],
    terminationGracePeriodSeconds: 1,
    containers: [{ name: 'caller', image: TOOLBOX, command: ['bash', '-c', script] }],
  };
}
