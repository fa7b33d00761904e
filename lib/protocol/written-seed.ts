/** A seed as it travels from synth to the deploy handler. */
import { fromWritten, mapStrings, placeholdersIn, spell, toWritten } from '../spec/placeholders';
import type { Seed } from './seed';
import { PROTOCOL } from './version';

/** The JSON of a seed's asset. It is the same in every run. */
export function writeSeed(seed: Seed): string {
  const json = JSON.stringify(mapFilledStrings(seed, toWritten));
  const [stray] = placeholdersIn(json);
  if (stray) throw new Error(`The plan has ${spell(stray)} in a path or a key, where the deploy fills nothing in`);
  return json;
}

/** The seed in an asset, of this release or an earlier one. */
export function readSeed(json: string): Seed {
  const seed = JSON.parse(json) as Seed;
  if ((seed.protocol ?? 0) > PROTOCOL)
    throw new Error("This stack is of a later cdk-kubeseed than the control plane's. Deploy that one first.");
  return mapFilledStrings(seed, fromWritten);
}

/** The deploy fills in the values inside contents and leaves. Paths, units and keys are text throughout. */
function mapFilledStrings(seed: Seed, change: (text: string) => string): Seed {
  const files = seed.files.map((file) =>
    file.content.kind === 'bytes' ? file : { ...file, content: mapStrings(file.content, change) },
  );
  return { ...seed, leaves: mapStrings(seed.leaves, change), files };
}
