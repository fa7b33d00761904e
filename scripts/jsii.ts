/** Compiles the constructs with jsii, which writes what tsc would, and `.jsii`: the API as other languages see it. */
import { run } from '../lib/rehearsal/processes';
import { packagePath } from '../lib/spec/assets';

/** jsii would ask GitHub whether its release is still supported, and it warns of Node.js 20, which we support. */
const QUIET = { JSII_SILENCE_SUPPORT_WARNING: '1', JSII_SILENCE_WARNING_END_OF_LIFE_NODE_VERSION: '20' };

const ACCEPTED = [
  // `namespace`, `public` and `type` are released names. They are reserved in C#, Java and Go, and not in Python.
  'language-compatibility/reserved-word',
  // We build against a recent CDK, and the package tests try the oldest one.
  'metadata/missing-dev-dependency',
];

/** Runs `jsii`, `jsii-pacmak` or `jsii-diff` in a folder. */
export function jsiiTool(name: string, args: string[], cwd = packagePath()): Promise<string> {
  const program = packagePath('node_modules', name, 'bin', name);
  return run([process.execPath, program, ...args], { cwd, env: { ...process.env, ...QUIET } });
}

export function compile(folder?: string): Promise<string> {
  const silenced = ACCEPTED.map((warning) => `--silence-warnings=${warning}`);
  return jsiiTool('jsii', ['--no-fix-peer-dependencies', '--fail-on-warnings', ...silenced], folder);
}

if (require.main === module)
  compile().catch((error: unknown) => {
    console.error((error as Error).message);
    process.exit(1);
  });
