/**
 * The agent: what a node does for itself once its files are in place. Each of its systemd units runs one of these
 * commands.
 */
import type { AgentConfig } from '../protocol/agent-config';
import { readConfig } from './node';

type Command = (config: AgentConfig) => Promise<void>;

// Several commands start side by side at boot, so each loads only the code that it uses.
const COMMANDS: Partial<Record<string, () => Promise<Command>>> = {
  member: async () => (await import('./member.js')).prepareMember,
  images: async () => (await import('./images.js')).ensureImages,
  prepare: async () => (await import('./prepare.js')).prepare,
  ready: async () => (await import('./ready.js')).ready,
  sync: async () => (await import('./sync.js')).sync,
  login: async () => (await import('./login/index.js')).serveLogins,
  maintenance: async () => (await import('./maintenance/index.js')).maintain,
  follower: async () => (await import('./switch/follower.js')).follow,
  verify: async () => (await import('./switch/verify.js')).verify,
  drain: async () => (await import('./drain.js')).drainAtShutdown,
  lifecycle: async () => (await import('./lifecycle.js')).lifecycle,
  shipper: async () => (await import('./shipper/index.js')).ship,
  trial: async () => (await import('./trial/inside.js')).runInside,
  'keep-data': async () => (await import('./addons/keep-data.js')).markKeptObjects,
  token: async () => (await import('./api.js')).printCredential,
};

async function main(name = ''): Promise<void> {
  const command = await COMMANDS[name]?.();
  if (!command) throw new Error(`usage: agent.js ${Object.keys(COMMANDS).join('|')}`);
  await command(readConfig());
}

main(process.argv[2]).catch((error: unknown) => {
  console.error(`kubeseed: ${String(error)}`);
  process.exit(1);
});
