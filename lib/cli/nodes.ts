import type { NodePlan } from '../plan/model';
import { groupsOf } from '../plan/plan-cluster';
import { assembledConfiguration } from './assembly';
import { siteIn } from './assembly/folder';
import { Failure } from './failure';
import { isFolder, loadPlan } from './load';

export interface NodeChoice {
  readonly nodes?: string;
  readonly cluster?: string;
}

/**
 * The nodes of that name, in a cluster file or an assembly. `workers` stands for the only group of them, if there is
 * just one. Without a name, they are the masters, or a `NodeSeed`'s nodes.
 */
export async function loadNodes(file: string, { nodes, cluster }: NodeChoice): Promise<NodePlan> {
  const plans = isFolder(file)
    ? (await assembledConfiguration(siteIn(file, { cluster }))).groups.map(({ plan }) => plan as NodePlan)
    : groupsOf(loadPlan(file));
  const [found, another] =
    nodes === undefined ? plans.slice(0, 1) : plans.filter(({ name, kind }) => [name, kind].includes(nodes));
  if (!found || another) throw new Failure(`Give --nodes one of ${plans.map(({ name }) => name).join(', ')}.`, true);
  return found;
}
