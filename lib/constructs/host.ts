import type { Addons } from './addons';
import type { Blueprint } from './blueprint';
import type { Cluster } from './machines';
import type { WorkerCommons } from './worker-commons';

/** All that a worker group or an add-on may use of its `ControlPlane`. */
export interface Host {
  readonly blueprint: Blueprint;
  readonly cluster: Cluster;
  readonly addons: Addons;
  readonly workers: WorkerCommons;
}

/** JavaScript lets a caller pass anything for `controlPlane`. */
export function hostOf(controlPlane?: { readonly _host?: Host }): Host {
  if (!controlPlane?._host) throw new Error('controlPlane has to be a ControlPlane.');
  return controlPlane._host;
}
