/** The orders in which CloudFormation goes through resources: each step starts as soon as it may, beside the others. */
import type { Definition, Template } from './assembly';
import { referencesIn } from './intrinsics';

/** The logical IDs that each resource depends on. */
export type Graph = ReadonlyMap<string, readonly string[]>;

/** What a definition names, which may be parameters as well as resources. */
export function needsOf({ DependsOn = [], Properties }: Definition): string[] {
  return [DependsOn, referencesIn(Properties)].flat();
}

export function graphOf({ Resources, Parameters = {} }: Template): Graph {
  const needs = (definition: Definition) => needsOf(definition).filter((name) => !Parameters[name]);
  return new Map(Object.entries(Resources).map(([id, definition]) => [id, needs(definition)]));
}

/** The graph in which each resource waits for those that depend on it. */
export function reversed(graph: Graph): Graph {
  const ids = [...graph.keys()];
  return new Map(ids.map((id) => [id, ids.filter((other) => graph.get(other)?.includes(id))]));
}

/** Takes each step after those of the resources that it depends on. A step that fails holds back those after it. */
export function inOrder(graph: Graph, step: (logicalId: string) => Promise<void>): Promise<void>[] {
  const started = new Map<string, Promise<void>>();
  const start = (id: string, trail: string[]): Promise<void> => {
    const needs = graph.get(id);
    if (!needs) throw new Error(`Nothing in the template is called ${id}`);
    if (trail.includes(id)) throw new Error(`Circular dependency: ${[...trail, id].join(' -> ')}`);
    const done = started.get(id) ?? Promise.all(needs.map((one) => start(one, [...trail, id]))).then(() => step(id));
    started.set(id, done);
    return done;
  };
  return [...graph.keys()].map((id) => start(id, []));
}

/** Takes each step after those of the resources that depend on it. It does all that it can before it throws. */
export async function inReverseOrder(graph: Graph, step: (logicalId: string) => Promise<void>): Promise<void> {
  const steps = inOrder(reversed(graph), step);
  await Promise.allSettled(steps);
  await Promise.all(steps);
}
