import { parseKnownFiles } from '@smithy/core/config';
import { closestTo } from '../spec/findings';
import { Failure } from './failure';

/**
 * Fails for an AWS profile that does not exist. The SDK would ignore it, and then lack a region or take some other
 * login.
 */
export async function expectProfile(given?: string): Promise<void> {
  const profile = given ?? process.env.AWS_PROFILE;
  if (!profile || profile === 'default') return;
  const known = Object.keys(await parseKnownFiles({})).filter((name) => !/^(sso-session|services)\./.test(name));
  if (known.includes(profile)) return;
  const choices = closestTo(profile, known) || (known.length > 0 ? ` The profiles are ${known.join(', ')}.` : '');
  throw new Failure(`There is no AWS profile ${profile}. Check ${given ? '--profile' : 'AWS_PROFILE'}.${choices}`);
}
