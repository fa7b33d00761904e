import { connect } from 'node:net';
import type { AgentConfig } from '../../protocol/agent-config';
import { PORTS } from '../../protocol/conventions';
import { lastWordsIn } from '../last-words';
import { unitLog } from '../logs';
import { run } from '../node';
import { firstFailure, settle } from '../ready';
import { step } from '../steps';

/**
 * `agent.js verify SECONDS UNIT…` fails unless the units run and the node works within that time. A switch runs it
 * as a process of its own, so that it is the new agent which judges the new revision, and is judged with it.
 */
export async function verify(config: AgentConfig): Promise<void> {
  const [seconds, ...units] = process.argv.slice(3);
  const healthy = async () => {
    await step('units', () => expectRunning(units));
    await settle(config);
    // A unit counts as active from its first moment, even if it is about to exit.
    await step('units', () => expectRunning(units));
  };
  const failure = await firstFailure(config, healthy(), Number(seconds) * 1000);
  if (failure) console.error(failure.reason.replaceAll('\n', ' '));
  // The checks that are still waiting would keep the process alive.
  process.exit(failure ? 1 : 0);
}

async function expectRunning(units: string[]): Promise<void> {
  for (const unit of units) {
    const state = await run('systemctl', 'show', '--property=ActiveState,Job', unit);
    if (!/^ActiveState=active$/m.test(state) || /^Job=\d/m.test(state))
      throw new Error(`${unit} does not run: ${lastWordsIn(await unitLog(unit, 100))}`);
  }
  // kubelet's Node is there from before the restart, and so proves nothing. kubelet listens only once it has read all
  // its settings.
  if (units.includes('kubelet.service')) await expectKubelet();
}

function expectKubelet(): Promise<void> {
  return new Promise((resolve, reject) => {
    const socket = connect({ host: '127.0.0.1', port: PORTS.kubelet }, () => resolve(void socket.destroy()));
    socket.on('error', () => reject(new Error('kubelet does not listen')));
  });
}
