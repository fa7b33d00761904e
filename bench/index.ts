/** `npm run bench [PART...]`: ratios of medians from one run. All parts but `check` need what the boot tests need. */
import { cpus, totalmem } from 'node:os';
import { isSealed, runSealed } from '../lib/rehearsal/seal';
import { installTools } from '../lib/rehearsal/tools';
import { inScratchFolder } from '../lib/store/scratch';
import { prepareHost } from '../scripts/host';
import { yardsticks } from '../scripts/programs';
import { benchBoot } from './boot';
import { benchCheck } from './check';
import type { Row } from './measure';
import { benchRollout } from './rollout';
import { benchSeeding } from './seeding';
import { benchSynth } from './synth';

const PARTS = { boot: benchBoot, rollout: benchRollout, seeding: benchSeeding, synth: benchSynth, check: benchCheck };

async function main(names: string[]): Promise<number> {
  if (!names.every((name) => name in PARTS)) throw new Error(`The parts are ${Object.keys(PARTS).join(', ')}.`);
  if (names.join() !== 'check' && !isSealed()) {
    await prepareHost();
    await installTools().then(yardsticks);
    return runSealed([process.execPath, ...process.execArgv, __filename, ...names]);
  }

  const rows: Row[] = [];
  for (const [name, part] of Object.entries(PARTS)) {
    if (names.length > 0 && !names.includes(name)) continue;
    console.error(`Measuring ${name}`);
    rows.push(...(await inScratchFolder(part)));
  }
  console.log(
    `Node ${process.version}, ${cpus().length} x ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB`,
  );
  console.table(
    rows.map(([what, measured, against, target]) => ({
      what,
      measured: Math.round(measured),
      against: Math.round(against),
      ratio: Number((measured / against).toFixed(2)),
      ...(target && { target, met: measured / against <= target }),
    })),
  );
  return 0;
}

main(process.argv.slice(2)).then(
  (code) => process.exit(code),
  (error: unknown) => {
    console.error(error);
    process.exit(1);
  },
);
