/** What the real kubectl reads in a user's manifest is what it reads in the file that a master gets. */
import fc from 'fast-check';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { AddonRevision } from '../../lib/agent/addons/revision';
import { seedOf } from '../../lib/plan/addons/seed';
import { writeSeed } from '../../lib/protocol/written-seed';
import { installTools } from '../../lib/rehearsal/tools';
import { offlineServices } from '../support/assemblies';
import { planOf, project } from '../support/projects';
import { slotOf } from '../support/publishing';
import { manifest } from '../support/yaml-texts';

let kubectl;
beforeAll(async () => {
  kubectl = join((await installTools()).kubernetes, 'kubectl');
});

/** The JSON of each sample object. It stays text, so that no digit is lost. */
function read(files: string[]) {
  const args = ['annotate', '--local', '--output=json', ...files.map((file) => `--filename=${file}`), 'absent-'];
  const output = execFileSync(kubectl, args, { encoding: 'utf8', env: {}, maxBuffer: Infinity });
  return output.split(/^(?=\{\n)/m).filter((object) => object.includes('"kind": "Sample"'));
}

test('an add-on means on a master what it meant in its file', async () => {
  const property = fc.asyncProperty(fc.array(manifest, { minLength: 25, maxLength: 25 }), async (texts) => {
    const folder = project({ ...texts });
    const manifests = texts.map((_, index) => join(folder, String(index)));
    const aws = offlineServices();
    const seed = seedOf(planOf({ addons: { manifests } }).masters.addons.at(-1));
    const revision = await AddonRevision.open(aws.store, await slotOf(aws, writeSeed(seed)).revision());
    const documents = await revision.documents();
    expect(documents).toHaveLength(revision.description.objects.length);
    const delivered = project({ addons: documents.join('---\n') });

    const expected = read(manifests);
    expect(expected.length).toBeGreaterThanOrEqual(texts.length);
    expect(read([join(delivered, 'addons')])).toEqual(expected);
  });
  await fc.assert(property, { seed: 20_261_229, numRuns: 3, endOnFailure: true });
});
