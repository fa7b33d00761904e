import { run } from '../lib/rehearsal/processes';
import { hostProblems, missingPackages } from '../lib/rehearsal/tools/host';

/** Installs the Debian packages that booting nodes needs, and throws if the machine lacks anything else. */
export async function prepareHost(): Promise<void> {
  const missing = await missingPackages();
  if (missing.length > 0 && process.getuid?.() === 0) {
    await run(['apt-get', 'update']);
    await run(['apt-get', 'install', '--yes', '--no-install-recommends', ...missing]);
  }
  const problems = await hostProblems();
  if (problems.length > 0) throw new Error(['Booting nodes needs:', ...problems].join('\n  '));
}
