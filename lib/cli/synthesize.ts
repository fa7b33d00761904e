import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { builtPath } from '../spec/assets';
import { Failure } from './failure';

/** Runs the app on a cluster file, in a process of its own, and gives back the assembly that it writes into `folder`. */
export function synthesize(config: string, folder: string): Promise<string> {
  const env = {
    CDK_OUTDIR: join(folder, 'cdk.out'),
    CDK_CONTEXT_JSON: JSON.stringify({ config }),
    CDK_VALIDATION: 'false',
    // The CDK's own scratch files go with the folder.
    TMPDIR: folder,
  };
  return new Promise((resolve, reject) => {
    execFile(process.execPath, [builtPath('app.js')], { env }, (error, _, stderr) => {
      if (error) reject(new Failure(`Cannot synthesize ${config}: ${stderr.trim().slice(-3000)}`));
      else resolve(env.CDK_OUTDIR);
    });
  });
}
