import { once } from 'node:events';
import { connect, type IncomingHttpHeaders } from 'node:http2';
import { connect as connectSocket } from 'node:net';
import { PATHS } from '../protocol/conventions';
import { run } from './node';

const RUNTIME_SOCKET = '/run/containerd/containerd.sock';
const PATIENCE_MS = 30_000;

/**
 * Kills and removes the containers of one of our static pods. kubelet then starts another at once. After a mere kill it
 * would find one that has exited, and wait twice as long each time, for up to five minutes.
 */
export async function removeContainersOf(pod: string): Promise<void> {
  const filter = [
    `labels."io.kubernetes.container.name"==${pod}`,
    'labels."io.kubernetes.pod.namespace"==kube-system',
  ].join(',');
  const ids = await run(PATHS.ctr, '--namespace=k8s.io', 'containers', 'list', '--quiet', filter);
  await Promise.all(ids.split('\n').filter(Boolean).map(removeContainer));
}

/** The Container Runtime Interface's RemoveContainer. A node has no crictl, and ctr would go behind kubelet's back. */
async function removeContainer(id: string): Promise<void> {
  // Protobuf's field 1 with a string of under 128 bytes, in gRPC's frame of an uncompressed message.
  const message = Buffer.from([0x0a, id.length, ...Buffer.from(id)]);
  const frame = Buffer.from([0, 0, 0, 0, message.length, ...message]);

  const session = connect('http://localhost', { createConnection: () => connectSocket(RUNTIME_SOCKET) });
  // The stream fails with the same error.
  session.on('error', () => undefined);
  try {
    const stream = session.request(
      { ':method': 'POST', ':path': '/runtime.v1.RuntimeService/RemoveContainer', 'content-type': 'application/grpc' },
      { signal: AbortSignal.timeout(PATIENCE_MS) },
    );
    // A refusal comes in the headers, and any other outcome in the trailers.
    const outcome: IncomingHttpHeaders = {};
    for (const part of ['response', 'trailers']) stream.on(part, (fields: object) => Object.assign(outcome, fields));
    await once(stream.end(frame).resume(), 'close');
    if (outcome['grpc-status'] !== '0')
      throw new Error(`containerd did not remove ${id}: ${String(outcome['grpc-message'])}`);
  } finally {
    session.destroy();
  }
}
