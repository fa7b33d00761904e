import { once } from 'node:events';
import { createServer } from 'node:http';

const servers = [];
afterEach(() => servers.splice(0).forEach((server) => server.close().closeAllConnections()));

/** Serves on loopback until the test ends, and gives back `127.0.0.1:PORT`. */
export async function serve(listener) {
  const server = createServer(listener).listen(0, '127.0.0.1');
  servers.push(server);
  await once(server, 'listening');
  return `127.0.0.1:${server.address().port}`;
}
