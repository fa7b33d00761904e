import { App } from 'aws-cdk-lib';
import { execFile } from 'node:child_process';
import { addCluster } from '../../lib/constructs/app';
import { builtPath } from '../../lib/spec/assets';
import { clusterFile, project } from './projects';

/** Runs the CLI without blocking, so that a mock in this process can answer it. */
export function runCli(args, options = {}) {
  return new Promise((resolve) => {
    execFile(process.execPath, [builtPath('kubeseed.js'), ...args], options, (error, stdout, stderr) =>
      resolve({ status: error?.code ?? 0, stdout, stderr }),
    );
  });
}

/** The folder of the assembly of an app that `build` fills. */
export function assemblyOf(build, context = {}) {
  const app = new App({
    outdir: project(),
    context: { '@aws-cdk/core:defaultCrossStackReferences': 'strong', ...context },
  });
  build(app);
  return app.synth().directory;
}

/** A cluster file, and the assembly that the library's own app makes of it. */
export function fileAndAssembly(cluster, files) {
  const file = clusterFile(cluster, files);
  return { file, assembly: assemblyOf(addCluster, { config: file }) };
}
