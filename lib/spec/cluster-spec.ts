import { isMapping } from './data';
import { DRAIN_TIME, mapDurations, secondsOf } from './durations';
import type { Findings } from './findings';
import { checkFormats } from './formats';
import {
  type ClusterFile,
  type GroupOptions,
  type MachineOptions,
  PodNetwork,
  WorkerJoin,
  type WorkerOptions,
} from './options';
import { checkStructure } from './structure';
import { type Architecture, architectureOf, parseDuration, parseVersion, type Version } from './values';

export const OLDEST_MINOR = 33;

const VERBATIM = ['content', 'env', 'values'];

/** A cluster's options, with the defaults filled in. */
export type ClusterSpec = ReturnType<typeof withDefaults>;
export type MachineSpec = ReturnType<typeof machine>;
export type GroupSpec = ReturnType<typeof group>;
export type WorkerSpec = ClusterSpec['workers'][number];

/** Validates options from any source. Undefined if they are too broken to plan from. */
export function resolveSpec(input: unknown, findings: Findings): ClusterSpec | undefined {
  const options = checkStructure(withoutFinalNewlines(input), findings);
  if (!options) return undefined;
  checkFormats(options, findings);

  const version = parseVersion(options.kubernetesVersion);
  if (version && !(version.text.startsWith('1.') && version.minor >= OLDEST_MINOR)) {
    const message = `Kubernetes ${version.text} is not supported. Use 1.${OLDEST_MINOR} or a later 1.x.`;
    findings.report('version-unsupported', ['kubernetesVersion'], message);
    return undefined;
  }
  return version && withDefaults(options, version);
}

/**
 * Removes the newline that a YAML block scalar leaves after a value of one line. Only in a file, a variable or a
 * chart's value can that newline be meant.
 */
export function withoutFinalNewlines<T>(value: T): T {
  if (typeof value === 'string') return value.replace(/^(.*)[\r\n]+$/, '$1') as T;
  if (Array.isArray(value)) return value.map(withoutFinalNewlines) as T;
  if (!isMapping(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([name, one]) => [name, VERBATIM.includes(name) ? one : withoutFinalNewlines(one)]),
  ) as T;
}

function withDefaults(options: ClusterFile, version: Version) {
  const { network, endpoint, masters, apiServers, authentication } = options;
  const drainSeconds = parseDuration(endpoint?.drainTime ?? DRAIN_TIME.usual) ?? 0;
  return {
    ...options,
    version,
    seconds: mapDurations((name) => secondsOf(name, options[name])),
    network: {
      vpcCidr: '10.0.0.0/16',
      podCidr: '100.96.0.0/11',
      serviceCidr: '100.64.0.0/13',
      clusterDomain: 'cluster.local',
      ...network,
    },
    endpoint: { public: false, allowedCidrs: [], extraNames: [], ...endpoint, drainSeconds },
    masters: { count: 3, etcdVolumeGiB: 20, ...masters, ...machine(masters) },
    apiServers: apiServers && group(apiServers),
    workers: (options.workers ?? []).map((one) => ({
      ...one,
      ...group({ ...one, instanceType: one.instanceType ?? one.instanceTypes?.[0] }),
      version: parseVersion(one.kubernetesVersion ?? '') ?? version,
    })),
    addons: { podNetwork: PodNetwork.FLANNEL, ...options.addons },
    iamRoles: options.serviceAccounts?.iamRoles ?? needsIamRoles(options),
    authentication: { workerJoin: authentication?.webhook ? WorkerJoin.TOKEN : WorkerJoin.IAM, ...authentication },
    cloudController: { enabled: true, ...options.cloudController },
    artifacts: { mirrorImages: true, ...options.artifacts },
    /** The options as given, for rules that depend on whether something was set. */
    given: options,
  };
}

function needsIamRoles({ addons = {}, serviceAccounts }: ClusterFile): boolean {
  const switches = [addons.ebsCsi, addons.clusterAutoscaler, addons.loadBalancerController];
  return switches.some((one) => one?.enabled) || Boolean(serviceAccounts?.roles?.length);
}

function group(options: GroupOptions) {
  const { min = 1, max = Math.max(min, 1) } = options;
  return { min, max, ...machine(options) };
}

function machine(options: MachineOptions = {}) {
  const { instanceType = 'm7i.large', rootVolumeGiB = 40, rootVolumeThroughput, rootVolumeKeyArn } = options;
  const architecture = architectureOf(instanceType);
  const image = options.image ?? ubuntuParameter(architecture);
  return { instanceType, rootVolumeGiB, rootVolumeThroughput, rootVolumeKeyArn, architecture, image };
}

export function instanceTypesOf({
  instanceType,
  instanceTypes,
}: MachineSpec & Pick<WorkerOptions, 'instanceTypes'>): string[] {
  return instanceTypes?.length ? instanceTypes : [instanceType];
}

export function hasOwnRole({ ownRole, roleArn }: WorkerOptions): boolean {
  return ownRole ?? roleArn !== undefined;
}

export function usesKeyEverywhere({ useKeyEverywhere, encryptionKeyArn }: ClusterSpec): boolean {
  return useKeyEverywhere ?? encryptionKeyArn !== undefined;
}

/** The name of the endpoint's Route 53 record, as a certificate and a URL spell it. */
export function dnsNameOf({ endpoint }: ClusterSpec): string | undefined {
  return endpoint.dnsRecord?.name.replace(/\.$/, '');
}

export function ubuntuParameter(architecture: Architecture): string {
  return `/aws/service/canonical/ubuntu/server/24.04/stable/current/${architecture}/hvm/ebs-gp3/ami-id`;
}
