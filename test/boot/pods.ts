import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { REGISTRY_HOST } from '../../lib/rehearsal/site';
import { bridgeNetwork } from '../../lib/rehearsal/stand-ins/seed';
import { admin, until } from './lab';

export const TOOLBOX = `${REGISTRY_HOST}/toolbox:rehearsal`;

export const BRIDGE = {
  path: '/etc/cni/net.d/10-bridge.conflist',
  nodes: ['workers'],
  content: JSON.stringify(bridgeNetwork('100.96.200.0/24')),
};

export function submit(stack, object, kubectl = (...args) => admin(stack, ...args)) {
  const file = join(stack.rehearsal.folder, `${object.kind}-${object.metadata.name}.json`);
  writeFileSync(file, JSON.stringify(object));
  return kubectl('create', '--validate=false', `--filename=${file}`);
}

export async function get(stack, ...what) {
  return JSON.parse(await admin(stack, 'get', ...what, '--output=json'));
}

/** Runs a pod, and tries kubectl logs, kubectl exec, and the API's ClusterIP from inside it. */
export async function tryPod(stack, name) {
  const container = {
    name,
    image: TOOLBOX,
    command: ['bash', '-c', 'echo hello; sleep infinity'],
  };
  const spec = {
    containers: [container],
    tolerations: [{ key: 'team', operator: 'Exists' }],
    terminationGracePeriodSeconds: 1,
  };
  await until('the default service account', () => get(stack, 'serviceaccount', 'default'));
  await submit(stack, { apiVersion: 'v1', kind: 'Pod', metadata: { name, labels: { app: name } }, spec });

  const log = await until('its log', () => admin(stack, 'logs', name));
  const curl = [
    'curl',
    '-sS',
    '-m5',
    '--cacert',
    '/var/run/secrets/kubernetes.io/serviceaccount/ca.crt',
    'https://100.64.0.1/livez',
  ];
  const clusterIp = await until('the ClusterIP', () => admin(stack, 'exec', name, '--', ...curl), 60);
  return { node: (await get(stack, 'pod', name)).spec.nodeName, log, clusterIp };
}
