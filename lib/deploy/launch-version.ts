import type { LaunchVersionProperties } from '../protocol/resources';
import { withoutSeeder } from '../protocol/user-data';
import { remember, type Services } from './services';

/**
 * The first version of a launch template that describes the same machine as its latest. A rollback adds a version
 * and so does a release with a new seeder, and neither is a reason to replace an instance.
 */
export async function firstVersionLike(
  { LaunchTemplate, LatestVersion }: LaunchVersionProperties,
  { store, sources }: Services,
): Promise<string> {
  // The data comes from EC2 and not from the props, so that what an escape hatch or an aspect has changed counts too.
  const { UserData = '', ...rest } = await sources.launchData(LaunchTemplate, LatestVersion);
  const userData = withoutSeeder(Buffer.from(UserData, 'base64').toString());
  const question = ['launch-version', LaunchTemplate, JSON.stringify(rest), userData];
  return remember(store, question, () => Promise.resolve(LatestVersion));
}
