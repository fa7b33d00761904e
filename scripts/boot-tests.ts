/** Fetches the real programs, then runs the boot tests with no way out. Arguments go to jest. */
import { runSealed } from '../lib/rehearsal/seal';
import { installTools } from '../lib/rehearsal/tools';
import { prepareHost } from './host';
import { moto, olderSystem } from './programs';

async function main(): Promise<number> {
  await prepareHost();
  await Promise.all([installTools().then(moto), olderSystem()]);
  const jest = [process.execPath, require.resolve('jest/bin/jest'), '--config', 'test/boot/jest.config.js'];
  return runSealed([...jest, ...process.argv.slice(2)]);
}

main().then(
  (code) => process.exit(code),
  (error: unknown) => {
    console.error((error as Error).message);
    process.exit(1);
  },
);
