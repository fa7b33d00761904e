import { setTimeout as sleep } from 'node:timers/promises';
import { describe } from '../../aws/errors';
import type { Harshness } from '../harshness';

const RETRIES = 2;

/** Lambda's asynchronous invocation: nobody waits for it, and a try that fails is repeated. */
export class AsyncCall {
  /** Settles when the latest try has ended, however it did. */
  ended: Promise<unknown> = Promise.resolve();
  /** How the last try that has ended did so. */
  outcome = 'It is still running';

  constructor(
    private readonly call: () => Promise<string>,
    private readonly harshness: Harshness,
    private readonly stopped: AbortSignal,
  ) {
    void this.run();
  }

  private async run(): Promise<void> {
    for (let retries = RETRIES; !this.stopped.aborted; retries--) {
      const attempt = this.attempt();
      this.ended = attempt;
      if ((await attempt) || retries === 0) return;
      await sleep(this.harshness.asyncRetrySeconds * 1000, undefined, { ref: false });
    }
  }

  private async attempt(): Promise<boolean> {
    try {
      this.outcome = await this.call();
      return true;
    } catch (error) {
      this.outcome = describe(error);
      return false;
    }
  }
}
