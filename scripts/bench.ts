/** Ratios of medians from one run. The commands take turns, so that a noisy moment hits them alike. */
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { stringifyYaml } from '../lib/spec/yaml';

const ROUNDS = 21;
const folder = mkdtempSync(join(tmpdir(), 'kubeseed-bench-'));
const check = (file: string) => ['dist/bundles/kubeseed.js', 'check', file];

function clusterWith(count: number): string {
  const files = Array.from({ length: count }, (_, n) => ({
    path: `/opt/bench/${n % 20}/${n}.conf`,
    content: `setting = ${n}\n`.repeat(20),
  }));
  const file = join(folder, `${count}.yaml`);
  writeFileSync(file, stringifyYaml([{ name: 'bench', kubernetesVersion: '1.36.3', files }]));
  return file;
}

function medianMs(...commands: string[][]): number[] {
  const times = commands.map((): number[] => []);
  for (let round = 0; round < ROUNDS; round++) {
    commands.forEach((args, index) => {
      const started = performance.now();
      execFileSync(process.execPath, args, { stdio: 'ignore' });
      times[index]?.push(performance.now() - started);
    });
  }
  return times.map((list) => list.sort((a, b) => a - b)[ROUNDS >> 1] ?? NaN);
}

function compare(what: string, measured: string[], against: string[], target: number) {
  const [ms = NaN, baseline = NaN] = medianMs(measured, against);
  const ratio = Number((ms / baseline).toFixed(2));
  return { what, ms: Math.round(ms), 'against ms': Math.round(baseline), ratio, target, met: ratio <= target };
}

console.log(`Node ${process.version}, ${cpus().length} x ${cpus()[0]?.model}, medians of ${ROUNDS}`);
console.table([
  compare('check of the sample / Node loading yaml', check('cluster.yaml'), ['-e', "require('yaml')"], 3),
  compare('check of 1,000 files / of 100', check(clusterWith(1000)), check(clusterWith(100)), 12),
  compare('check of 10,000 files / of 1,000', check(clusterWith(10_000)), check(clusterWith(1000)), 12),
]);
rmSync(folder, { recursive: true });
