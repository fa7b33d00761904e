import { Discovery } from '../../../lib/agent/addons/discovery';
import { applyObject } from '../../../lib/agent/api';
import { headOf, unlisted } from '../../../lib/spec/objects';
import { stringifyYaml } from '../../../lib/spec/yaml';
import { INVALID_OBJECTS, VALID_OBJECTS } from '../../support/object-cases';
import { startBareApi } from '../bare-api';

let server;

beforeAll(async () => {
  server = await startBareApi('--allow-privileged', '--service-cluster-ip-range=100.64.0.0/13');
});

afterAll(() => server?.stop());

/** The agent's apply, as a dry run so that no case sees another. */
async function apply(document) {
  for (const object of unlisted(document)) {
    const located = await new Discovery(server.api).locate(headOf(object));
    if (!located) throw new Error('The API has no such kind');
    await applyObject(server.api, `${located.path}?dryRun=All`, stringifyYaml([object]));
  }
}

test.each(INVALID_OBJECTS.map(([, object]) => [object]))('the real apply refuses %j', async (object) => {
  await expect(apply(object)).rejects.toThrow(/no such kind|answered (4\d\d|500)/);
});

test.each(VALID_OBJECTS.map((object) => [object]))('the real apply takes %j', async (object) => {
  await expect(apply(object)).resolves.toBeUndefined();
});
