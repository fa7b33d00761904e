/** Brings a chart's release to what an order says. A release is never left half done. */
import { describe } from '../../aws/errors';
import type { Release } from '../../protocol/addons';
import { inScratchFolder } from '../../store/scratch';
import { Helm } from './helm';
import { NeedsPod } from './outcomes';
import type { Task } from './task';

export async function followChart(task: Task, release: Release): Promise<void> {
  const { name, order, inventories, revision } = task;
  const { release: known } = await inventories.get(name);
  const isWanted = order.holders.length > 0;
  if (isWanted ? known?.revision === order.revision : !known || (order.isUndo && known.origin !== 'created')) return;

  await inScratchFolder(async (folder) => {
    await revision.downloadTo(folder);
    const helm = new Helm(folder, release);
    // While the cluster has no worker, a pod that Helm would wait for never starts.
    await (isWanted ? install(task, helm) : helm.uninstall({ hooks: task.hasWorkers }));
  });
}

async function install({ name, order, inventories, hasWorkers }: Task, helm: Helm): Promise<void> {
  const { release: known } = await inventories.get(name);
  const history = await helm.history();
  // A master died while Helm was at work, and Helm refuses to touch a release that is left pending: helm/helm#8987.
  if (known && /^(pending-|uninstalling)/.test(history.at(-1)?.status ?? '')) await restore(helm);
  if (!hasWorkers && (await helm.awaitsPod())) throw new NeedsPod('Helm has to wait for a pod of the chart');

  const origin = known?.origin ?? (history.length > 0 ? 'adopted' : 'created');
  await inventories.update(name, { release: { origin } });
  await helm.upgrade().catch(async (error: unknown) => {
    // A failure is undone only if this attempt changed the release. Helm may have refused to begin, and an adopted
    // release may have failed before it was ours.
    const hasBegun = (await helm.history()).at(-1)?.revision !== history.at(-1)?.revision;
    if (hasBegun)
      await restore(helm).catch((cause: unknown) => {
        throw new Error(`The release is not back as it was (${describe(cause)})`, { cause: error });
      });
    await inventories.update(name, { release: { origin, revision: known?.revision } });
    throw error;
  });
  await inventories.update(name, { release: { origin, revision: order.revision } });
}

/** Rolls a release back to its last revision that worked, or uninstalls it if none did. */
async function restore(helm: Helm): Promise<void> {
  const history = await helm.history();
  const good = history.findLast(({ status }) => ['deployed', 'superseded'].includes(status));
  if (good === history.at(-1)) return;
  // Only a first installation has nothing to go back to.
  if (good) await helm.rollBack(good);
  else if (history[0]?.revision === 1) await helm.uninstall({ hooks: false });
}
