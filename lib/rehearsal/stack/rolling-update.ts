import type { Group } from '../aws/group';
import type { RollingUpdate } from './assembly';

/**
 * Replaces all of a group's instances, in the steps that CloudFormation's events tell of. If a batch cannot be spared,
 * the group first grows. `ready` waits for new instances.
 */
export async function roll(
  group: Group,
  { MaxBatchSize = 1, MinInstancesInService = 0 }: RollingUpdate,
  maxSize: number,
  ready: (instanceIds: string[]) => Promise<void>,
): Promise<void> {
  if (MinInstancesInService >= maxSize)
    throw new Error(`MinInstancesInService (${MinInstancesInService}) must be less than the group's MaxSize`);
  const obsolete = [...group.instances];
  const capacity = obsolete.length;
  if (capacity === 0) return;
  const batchSize = Math.min(MaxBatchSize, capacity, maxSize - MinInstancesInService);

  const growTo = async (size: number) => {
    const launches = Array.from({ length: size - group.capacity }, () => group.launch());
    if (launches.length > 0) await ready((await Promise.all(launches)).map(({ id }) => id));
  };
  await growTo(MinInstancesInService + batchSize);
  while (obsolete.length > 0) {
    await Promise.all(obsolete.splice(0, batchSize).map((instance) => group.retire(instance)));
    // The group keeps its extra instances for as long as a batch is still to go.
    await growTo(Math.max(capacity, MinInstancesInService + Math.min(batchSize, obsolete.length)));
  }
}
