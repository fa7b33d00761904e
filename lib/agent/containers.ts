import { once } from 'node:events';
import { connect, type IncomingHttpHeaders } from 'node:http2';
import { connect as connectSocket } from 'node:net';
import { PATHS } from '../protocol/conventions';
import { fact, run } from './node';

const RUNTIME_SOCKET = '/run/containerd/containerd.sock';
const GRACE_SECONDS = 30;
const PATIENCE_MS = 60_000;

/**
 * Kills and removes the containers of one of our static pods. kubelet then starts another at once. After a mere kill it
 * would find one that has exited, and wait twice as long each time, for up to five minutes.
 */
export async function removeContainersOf(name: string, namespace = 'kube-system'): Promise<void> {
  await Promise.all((await containersOf(name, namespace)).map((id) => callRuntime('RemoveContainer', id)));
}

/** Asks a static pod's containers to stop, and waits until they have. containerd signals each once, whoever else asks. */
export async function stopContainersOf(name: string, namespace: string): Promise<void> {
  // Protobuf's field 2, with a number below 128.
  const timeout = [0x10, GRACE_SECONDS];
  await Promise.all((await containersOf(name, namespace)).map((id) => callRuntime('StopContainer', id, timeout)));
}

async function containersOf(name: string, namespace: string): Promise<string[]> {
  const filter = [
    'labels."io.cri-containerd.kind"==container',
    `labels."io.kubernetes.pod.name"=="${name}-${fact('INSTANCE_ID')}"`,
    `labels."io.kubernetes.pod.namespace"=="${namespace}"`,
  ].join(',');
  const ids = await run(PATHS.ctr, '--namespace=k8s.io', 'containers', 'list', '--quiet', filter);
  return ids.split('\n').filter(Boolean);
}

/** A call of the Container Runtime Interface. A node has no crictl, and ctr would go behind kubelet's back. */
async function callRuntime(method: string, id: string, otherFields: number[] = []): Promise<void> {
  // Protobuf's field 1 with a string of under 128 bytes, in gRPC's frame of an uncompressed message.
  const message = Buffer.from([0x0a, id.length, ...Buffer.from(id), ...otherFields]);
  const frame = Buffer.from([0, 0, 0, 0, message.length, ...message]);

  const session = connect('http://localhost', { createConnection: () => connectSocket(RUNTIME_SOCKET) });
  // The stream fails with the same error.
  session.on('error', () => undefined);
  try {
    const stream = session.request(
      { ':method': 'POST', ':path': `/runtime.v1.RuntimeService/${method}`, 'content-type': 'application/grpc' },
      { signal: AbortSignal.timeout(PATIENCE_MS) },
    );
    // A refusal comes in the headers, and any other outcome in the trailers.
    const outcome: IncomingHttpHeaders = {};
    for (const part of ['response', 'trailers']) stream.on(part, (fields: object) => Object.assign(outcome, fields));
    await once(stream.end(frame).resume(), 'close');
    if (outcome['grpc-status'] !== '0')
      throw new Error(`containerd refuses ${method} for ${id}: ${String(outcome['grpc-message'])}`);
  } finally {
    session.destroy();
  }
}
