/** Checks the hosted CI's workflows, which nothing else here would run. */
import { join } from 'node:path';
import { run } from '../lib/rehearsal/processes';
import { actionlint } from './programs';

actionlint()
  .then((programs) => run([join(programs, 'actionlint')]))
  .catch((error: unknown) => {
    console.error((error as Error).message);
    process.exit(1);
  });
