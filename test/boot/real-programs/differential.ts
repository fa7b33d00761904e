/** Gives each of some mutations to the checks and to the real program. */
import { checkClusterFile } from '../../../lib/checks';
import { minorOf } from '../../../lib/spec/values';
import { BareNode } from './bare-node';
import { mutations } from './mutations';
import { PROGRAMS } from './programs';

/** These refuse what a program would start with, because the cluster as a whole would not boot. */
const BEYOND_ONE_PROGRAM = [
  'flag-refused',
  'keys-conflict',
  'setting-breaks-boot',
  'needs-cluster-network',
  'port-conflict',
];

export async function compare({ version, seed, count, seconds }, report = () => undefined) {
  const node = await BareNode.start(version);
  try {
    const trials = new Map();
    for (const { program, name, input } of mutations(seed, minorOf(version))) {
      const file = node.clusterFile(...input);
      const errors = checkClusterFile(file).findings.filter(({ severity }) => severity === 'error');
      if (!errors.some(({ code }) => BEYOND_ONE_PROGRAM.includes(code)))
        trials.set(name, { program, name, file, refusal: errors[0]?.message });
      if (trials.size === count) break;
    }

    const results = [];
    // In this order, what one program needs keeps running for the next.
    for (const program of Object.keys(PROGRAMS)) {
      for (const { name, file, refusal } of [...trials.values()].filter((one) => one.program === program)) {
        // A refusal is only wrong if the program also lasts.
        const { outcome, log } = await node.attempt(program, file, { seconds, ...(refusal && { settling: 12 }) });
        results.push({ name, refusal, outcome, lastWords: outcome === 'starts' ? '' : lastWordsIn(log) });
        report(results.at(-1));
      }
    }
    const fatal = results.filter(({ outcome }) => outcome !== 'starts');
    return {
      fatal,
      missed: fatal.filter(({ refusal }) => !refusal),
      wronglyRefused: results.filter(({ outcome, refusal }) => outcome === 'starts' && refusal),
    };
  } finally {
    await node.stop();
  }
}

function lastWordsIn(log) {
  const lines = log.trim().split('\n');
  return (lines.find((line) => /^(panic|Error):/.test(line)) ?? lines.at(-1)).slice(-300);
}
