import { run } from '../lib/rehearsal/processes';
import { builtPath } from '../lib/spec/assets';
import { medians, type Row } from './measure';
import { clusterFile, smallFiles } from './projects';

const ROUNDS = 21;

function node(...args: string[]) {
  return async () => {
    const started = performance.now();
    await run([process.execPath, ...args]);
    return { ms: performance.now() - started };
  };
}

export async function benchCheck(folder: string): Promise<Row[]> {
  const check = (file: string) => node(builtPath('kubeseed.js'), 'check', file);
  const { yaml, sample, hundred, thousand } = await medians(ROUNDS, {
    yaml: node('-e', "require('yaml')"),
    sample: check('cluster.yaml'),
    hundred: check(clusterFile(folder, { files: smallFiles(100) })),
    thousand: check(clusterFile(folder, { files: smallFiles(1000) })),
  });
  return [
    ['check of the sample / Node loading yaml', sample.ms, yaml.ms, 3],
    ['check of 1,000 files / of 100', thousand.ms, hundred.ms, 12],
  ];
}
