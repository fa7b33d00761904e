import { putJson, type Store } from '../store/store';
import { fact } from './node';

const REPEAT_MS = 60_000;

/** Keeps one object in the store up to date: at once when there is news, and otherwise each minute, as a sign of life. */
export class Reporter<Report extends { time: string; instance: string }> {
  private last = { text: '', at: 0 };

  constructor(
    private readonly store: Store,
    private readonly key: string,
  ) {}

  async report(state: Omit<Report, 'time' | 'instance'>): Promise<void> {
    const [text, at] = [JSON.stringify(state), Date.now()];
    if (text === this.last.text && at - this.last.at < REPEAT_MS) return;
    await putJson(this.store, this.key, { time: new Date(at).toISOString(), instance: fact('INSTANCE_ID'), ...state });
    this.last = { text, at };
  }
}
