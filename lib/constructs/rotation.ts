import { Construct, type IDependable } from 'constructs';
import { rotationWishOf, wanted } from '../plan/rotation';
import { KEY_NAMES } from '../protocol/keyring';
import type { RotationProperties } from '../protocol/resources';
import type { ClusterSpec } from '../spec/cluster-spec';
import type { Issuer } from './issuer';
import type { Cluster } from './machines';

export interface RotationProps {
  readonly cluster: Cluster;
  /** The masters first. */
  readonly groups: RotationProperties['Servers'];
  /** A rotation begins only once these run the deploy's revision, and with it the deploy's agent. */
  readonly after: IDependable[];
  readonly issuer?: Issuer;
}

/** From a launch to the first line of user data. */
const LAUNCH_SECONDS = 600;
const MOST_API_SERVERS = 30;

/** Brings the keys to the generations that the options ask for, while the deploy waits. */
export class Rotation extends Construct {
  /** Whether the options rotate a key. Tokens do not count, since they are part of the revision and need no turns. */
  static isAskedFor(spec: ClusterSpec): boolean {
    return KEY_NAMES.map((name) => wanted(spec, name)).some(({ generation, dropOld }) => generation > 1 || dropOld);
  }

  constructor(scope: Construct, id: string, { cluster: { spec, store }, groups, after, issuer }: RotationProps) {
    super(scope, id);
    store.rights.allow(['autoscaling:DescribeAutoScalingGroups'], ['*']);
    this.node.addDependency(store.rights, ...after, ...(issuer ? [issuer] : []));
    store.rotation.add(this);

    // Each resource works for eight minutes, which is enough for the turns of one node. The rest is for a replacement.
    const count = 5 + spec.masters.count + Math.min(spec.apiServers?.max ?? 0, MOST_API_SERVERS);
    let previous: Construct | undefined;
    for (let index = 0; index < count; index++) {
      const part = store.resource(this, `Part${index}`, 'rotation', {
        Part: String(index),
        IsLast: String(index === count - 1),
        Rotation: rotationWishOf(spec),
        Servers: groups,
        Issuer: issuer?.documents,
        PatienceSeconds: String(spec.seconds.bootTimeout + LAUNCH_SECONDS),
      });
      if (previous) part.node.addDependency(previous);
      previous = part;
    }
  }
}
