/** The agent: what a node does for itself once its files are in place. systemd runs one command at a time. */
import { readFileSync } from 'node:fs';
import type { AgentConfig } from '../plan/agent-config';
import { PATHS } from '../plan/conventions';
import { printCredential } from './api';
import { approve } from './approve';
import { drain } from './drain';
import { lifecycle } from './lifecycle';
import { prepareMember } from './member';
import { prepare } from './prepare';
import { ready } from './ready';
import { sync } from './sync';

const COMMANDS: Partial<Record<string, (config: AgentConfig) => Promise<void>>> = {
  member: prepareMember,
  prepare,
  ready,
  sync,
  approve,
  drain,
  lifecycle,
  token: printCredential,
};

async function main(name = ''): Promise<void> {
  const command = COMMANDS[name];
  if (!command) throw new Error(`usage: agent.js ${Object.keys(COMMANDS).join('|')}`);
  await command(JSON.parse(readFileSync(PATHS.agentConfig, 'utf8')) as AgentConfig);
}

main(process.argv[2]).catch((error: unknown) => {
  console.error(`kubeseed: ${String(error)}`);
  process.exit(1);
});
