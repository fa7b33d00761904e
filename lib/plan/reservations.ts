/** What kubelet keeps from pods, so that a busy pod cannot starve the programs that the node itself needs. */
import type { Mapping } from '../spec/data';

/** The settings that have to agree with the reservations, as kubelet's fields and as its flags. */
const SETTINGS = /^(kube|system)-?reserved$|^reserved-?(memory|cpus|systemcpus)$/i;

/** The least that an instance of each size has, in any family. Larger sizes have 4 CPUs and 8 GiB for each `xlarge`. */
const SMALL_SIZES: Partial<Record<string, Capacity>> = {
  nano: { cpus: 1, mebibytes: 512 },
  micro: { cpus: 1, mebibytes: 1024 },
  small: { cpus: 1, mebibytes: 2048 },
  medium: { cpus: 1, mebibytes: 2048 },
  large: { cpus: 2, mebibytes: 4096 },
};

interface Capacity {
  readonly cpus: number;
  readonly mebibytes: number;
}

/** A machine larger than this runs no more system programs, so it reserves no more. */
const MOST: Capacity = { cpus: 8, mebibytes: 16_384 };

type Setting = readonly [name: string, value: unknown];

/** The static policy would round our small share up to a whole CPU. How many to keep back is the user's choice. */
const pinsCpus = ([name, value]: Setting) => /^cpu-?manager-?policy$/i.test(name) && value === 'static';

/**
 * The reservations, as fields of a KubeletConfiguration. We set none if the user has reserved anything, because kubelet
 * refuses a `reservedMemory` that does not add up to all reservations, ours included.
 */
export function reservations(instanceTypes: string[], runsEtcd: boolean, usersSettings: readonly Setting[]): Mapping {
  if (usersSettings.some((setting) => SETTINGS.test(setting[0]) || pinsCpus(setting))) return {};
  const least = (resource: keyof Capacity) => Math.min(...instanceTypes.map((type) => leastCapacity(type)[resource]));
  const [cpus, mebibytes] = [least('cpus'), least('mebibytes')];
  const share = (ofCpu: number, ofMemory: number) => ({
    cpu: `${Math.round(1000 * Math.min(cpus, MOST.cpus) * ofCpu)}m`,
    memory: `${Math.round(Math.min(mebibytes, MOST.mebibytes) * ofMemory)}Mi`,
  });
  return {
    // kubelet, containerd and the agent.
    kubeReserved: share(1 / 40, 1 / 8),
    // etcd is a service of the host, so its share is part of the system's.
    systemReserved: runsEtcd ? share(3 / 40, 3 / 16) : share(1 / 40, 1 / 16),
  };
}

/** Synth cannot ask EC2, so it goes by the size in the type's name. */
function leastCapacity(instanceType: string): Capacity {
  const size = instanceType.slice(instanceType.indexOf('.') + 1);
  if (size.startsWith('metal')) return MOST;
  const [isExtraLarge, count] = /^(\d*)xlarge$/.exec(size) ?? [];
  const times = Number(count) || 1;
  if (isExtraLarge) return { cpus: 4 * times, mebibytes: 8192 * times };
  // A size that only the deploy will know is taken to be small.
  return SMALL_SIZES[size] ?? { cpus: 1, mebibytes: 2048 };
}
