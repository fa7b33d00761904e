/** Health checks, which reject unless the program is well. */
import { once } from 'node:events';
import { connect, type NetConnectOpts } from 'node:net';
import { call } from '../http';

const PATIENCE_MS = 2000;

export async function accepts(address: NetConnectOpts): Promise<void> {
  const socket = connect(address);
  await once(socket, 'connect').finally(() => socket.destroy());
}

export async function get(url: string): Promise<string> {
  const signal = AbortSignal.timeout(PATIENCE_MS);
  // As for kubelet's probes, any certificate will do: the controllers sign their own.
  if (url.startsWith('https:')) return call(url, { rejectUnauthorized: false, signal });
  const response = await fetch(url, { signal });
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  return response.text();
}
