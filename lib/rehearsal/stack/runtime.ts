import { spawn } from 'node:child_process';
import { once } from 'node:events';

export interface Handler {
  readonly file: string;
  readonly name: string;
  readonly timeoutSeconds: number;
}

interface Invocation {
  /** The path of Node.js. */
  readonly node: string;
  readonly env: NodeJS.ProcessEnv;
  /** Kills the process. */
  readonly signal: AbortSignal;
  readonly print: (text: string) => void;
}

/** A minimal stand-in for Lambda's Node.js runtime. */
const RUNTIME = `
  const [file, name, seconds] = process.argv.slice(1);
  const handler = require(file)[name];
  process.once('message', async (event) => {
    const deadline = Date.now() + seconds * 1000;
    const result = await handler(event, { getRemainingTimeInMillis: () => deadline - Date.now() });
    process.send({ result: JSON.stringify(result ?? null) }, () => process.exit());
  });
  process.send({});`;

/** Calls a handler in a process of its own, and gives back its result as JSON. Loading the code is not timed. */
export async function runHandler(handler: Handler, event: object, { node, env, signal, print }: Invocation) {
  const args = ['-e', RUNTIME, handler.file, handler.name, String(handler.timeoutSeconds)];
  const child = spawn(node, args, { env, stdio: ['ignore', 'pipe', 'pipe', 'ipc'] });
  const call: { printed: string; result?: string; timer?: NodeJS.Timeout } = { printed: '' };

  signal.addEventListener('abort', () => child.kill('SIGKILL'));
  for (const stream of [child.stdout, child.stderr])
    stream?.setEncoding('utf8').on('data', (text: string) => (call.printed += text));
  child.once('message', () => {
    call.timer = setTimeout(() => child.kill('SIGKILL'), handler.timeoutSeconds * 1000);
    child.once('message', ({ result }: { result: string }) => (call.result = result));
    // Sending fails only if the process has died, which is reported below.
    child.send(event, () => undefined);
  });
  await once(child, 'close');
  clearTimeout(call.timer);
  print(call.printed);

  if (call.result !== undefined) return call.result;
  if (signal.aborted) throw new Error(`The function was killed: ${call.printed.slice(-3000)}`);
  const ending = child.killed ? `Task timed out after ${handler.timeoutSeconds} seconds` : 'The function failed';
  throw new Error(`${ending}: ${call.printed.slice(-3000)}`);
}
