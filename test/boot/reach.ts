/** The kernel answers a connection, so the time that this takes does not depend on how busy the machine is. */
const CONNECT = `
import socket, sys
try: socket.create_connection((sys.argv[1], sys.argv[2]), timeout=1.5)
except TimeoutError: print("dropped")`;

/** Whether a guest's attempt to connect gets no answer at all. It throws if the port is closed, which no firewall does. */
export async function isDropped(guest, url) {
  const { hostname, port, protocol } = new URL(url);
  return (await guest.run('python3', '-c', CONNECT, hostname, port || (protocol === 'https:' ? '443' : '80'))) !== '';
}
