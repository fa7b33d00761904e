/** Whether the API server serves a kind under an API version. */
import { closestTo } from '../../spec/findings';
import type { Release } from '../releases';
import { switchOf } from '../settings/runtime-config';
import type { Fault } from './rules';

const STABLE = /(^|\/)v\d+$/;
/** These API groups name the formats of configuration files, and no server serves them. */
const NO_API = /^(kubeadm|.*\.config|audit)\.k8s\.io$/;
/** Kinds that went, and that no other API version has taken over. */
const GONE: Partial<Record<string, string>> = {
  PodSecurityPolicy: 'Label the namespaces for PodSecurity instead',
};

/** `switches` are the items of `--runtime-config`. A group that is not built in is left to its custom resources. */
export function apiFault(release: Release, apiVersion: string, kind: string, switches: string[]): Fault | undefined {
  const { kinds, offByDefault } = release.objects;
  const fault = (message: string, isDoubt = false) => ({ at: [], message: `is of ${apiVersion}, ${message}`, isDoubt });

  if (release.shapeOf(apiVersion, kind)) {
    const isOn = switchOf(apiVersion, switches) ?? !offByDefault.includes(`${apiVersion} ${kind}`);
    const wayOut = `Add ${apiVersion}=true to the API server's runtime-config, and turn on its feature gate if it has one`;
    return isOn ? undefined : fault(`which is turned off. ${wayOut}`);
  }

  const group = groupOf(apiVersion);
  if (NO_API.test(group))
    return fault('which is the format of a file and no API. Give only objects for the API server');
  const isBuiltIn = Object.keys(kinds).some((one) => groupOf(one) === group);
  if (group.includes('.') && !isBuiltIn) return undefined;

  const homes = Object.keys(kinds).filter((one) => release.shapeOf(one, kind));
  const home = homes.findLast((one) => STABLE.test(one));
  const known = Object.values(kinds).flatMap(Object.keys);
  const meant = closestTo(kind, known).slice(0, -1);
  const gone = Object.hasOwn(GONE, kind) ? GONE[kind] : undefined;
  const wayOut =
    gone ?? (homes.length > 0 ? `Use ${home ?? homes.join(' or ')}` : meant.trim() || 'Correct or remove it');

  // A later release may bring a version or a kind, but it does not bring back what a stable version has replaced.
  const isOld = release.run.names.registeredApis?.includes(apiVersion) === true && (home ?? gone) !== undefined;
  const isMiscased = known.some((one) => one !== kind && one.toLowerCase() === kind.toLowerCase());
  const mayBeNew =
    release.run !== release && !isOld && isBuiltIn && (group !== '' || apiVersion === 'v1') && !isMiscased;
  return mayBeNew
    ? fault(`where ${release.run.name}, the newest that was run, has no ${kind}. ${wayOut}, unless it is new`, true)
    : fault(`where ${release.name} serves no ${kind}. ${wayOut}`);
}

function groupOf(apiVersion: string): string {
  return apiVersion.slice(0, Math.max(apiVersion.indexOf('/'), 0));
}
