/**
 * Finds which numbers and durations each real program exits on when they are negative or zero, and holds
 * each `bounds.json` of `assets/releases` to that. `npm run tables:bounds` writes those files instead.
 */
import { KUBERNETES_VERSIONS } from '../../../lib/rehearsal/tools';
import { minorOf } from '../../../lib/spec/values';
import { writeTable } from '../../../scripts/tables/write';
import { BareNode } from '../real-programs/bare-node';
import { fieldsOf, isComparable, nested, releaseOf, withFields, withFlags } from '../../support/settings/inputs';
import { PROGRAMS } from '../real-programs/programs';

const NUMERIC = /^(u?int|float|duration|number|unsigned)/;
/** Most of them are harmless, and a start takes seconds, so several are tried at once. */
const BATCH = 8;

async function boundsOf(node, program, types, inputOf) {
  const outcomeOf = async (names, number) => {
    const values = names.map((name) => [name, types[name].startsWith('duration') ? `${number}s` : number]);
    return (
      await node.attempt(program, node.clusterFile(...inputOf(Object.fromEntries(values))), {
        seconds: 25,
        settling: 1,
      })
    ).outcome;
  };
  const fatalAmong = async (names, number) => {
    const outcome = await outcomeOf(names, number);
    if (outcome === 'starts') return [];
    if (names.length === 1) return outcome === 'exits' ? names : [];
    const half = Math.ceil(names.length / 2);
    return [...(await fatalAmong(names.slice(0, half), number)), ...(await fatalAmong(names.slice(half), number))];
  };
  const inBatches = async (names, number) => {
    const fatal = [];
    for (let at = 0; at < names.length; at += BATCH)
      fatal.push(...(await fatalAmong(names.slice(at, at + BATCH), number)));
    return fatal;
  };

  const notNegative = await inBatches(
    Object.keys(types).filter((name) => NUMERIC.test(types[name]) && isComparable(name)),
    -1,
  );
  const positive = await inBatches(notNegative, 0);
  return Object.fromEntries(notNegative.map((name) => [name, positive.includes(name) ? 'positive' : 'not negative']));
}

test.each(KUBERNETES_VERSIONS)(
  'the bounds in the tables of %s are those of its programs',
  async (version) => {
    const [node, minor] = [await BareNode.start(version), minorOf(version)];
    const found = new Map();
    try {
      // Both versions of Kubernetes run on the same etcd.
      for (const program of Object.keys(PROGRAMS).filter(
        (name) => name !== 'etcd' || version === KUBERNETES_VERSIONS[0],
      )) {
        const release = releaseOf(program, minor);
        const bounds = {
          ...(await boundsOf(node, program, release.names.programs[program].flags, (flags) =>
            withFlags(program, flags),
          )),
          ...(await boundsOf(node, program, Object.fromEntries(fieldsOf(program, minor)), (fields) =>
            withFields(program, nested(fields)),
          )),
        };
        found.set(release, { ...found.get(release), [program]: bounds });
      }
    } finally {
      await node.stop();
    }

    for (const [release, bounds] of found) {
      if (process.env.UPDATE_GOLDEN) writeTable(release.name, 'bounds', bounds);
      else expect(bounds).toEqual(release.bounds);
    }
  },
  3_600_000,
);
