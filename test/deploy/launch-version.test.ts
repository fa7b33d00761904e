import { firstVersionLike } from '../../lib/deploy/launch-version';
import { boothook } from '../../lib/plan/user-data';
import { services } from '../support/services';

const SETTINGS = {
  bucket: 'b',
  region: 'r',
  urlSuffix: 'u',
  boots: { revision: 'a' },
  gatedUnits: [],
  bootSeconds: 900,
};
const HOOK = boothook(SETTINGS);

/** The version that a group is given after each of a template's versions. */
async function chosenAfter(...versions) {
  const aws = services();
  aws.sources.launchData = async (_, version) => {
    const { hook = HOOK, ...rest } = versions[version - 1];
    return { InstanceType: 'm7i.large', UserData: Buffer.from(hook).toString('base64'), ...rest };
  };
  const chosen = [];
  for (const index of versions.keys())
    chosen.push(await firstVersionLike({ LaunchTemplate: 'lt-1', LatestVersion: String(index + 1) }, aws));
  return chosen.join(' ');
}

test('the version that a rollback adds is the same machine as the one before it', async () => {
  expect(await chosenAfter({}, { InstanceType: 'm7i.xlarge' }, {})).toBe('1 2 1');
});

test('another seeder is the same machine, and another setting of the seeder is not', async () => {
  const hook = HOOK.replace(/^H4sI.{20}/m, 'H4sIanother');
  expect(hook).not.toBe(HOOK);
  expect(await chosenAfter({}, { hook }, { hook: boothook({ ...SETTINGS, boots: { revision: 'b' } }) })).toBe('1 1 3');
});

test('what an escape hatch adds to the template or to its user data is another machine', async () => {
  expect(await chosenAfter({}, { KeyName: 'ops' }, { hook: `${HOOK}echo more\n` })).toBe('1 2 3');
});
