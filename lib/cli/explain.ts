import { NodeView } from '../checks/node-view';
import type { NodePlan, PlannedFile } from '../plan/model';
import { isWithin } from '../protocol/conventions';
import { SEED_KIND } from '../plan/plan-seed';
import { isSecret } from '../protocol/content';
import { Findings } from '../spec/findings';
import { loadNodes, type NodeChoice } from './nodes';

export interface ExplainOptions extends NodeChoice {
  readonly format: 'text' | 'mermaid';
}

interface Use {
  readonly file: PlannedFile;
  readonly mountedBy: string[];
  /** Each reader, with the flag that leads it to the file. */
  readonly readBy: { name: string; flag: string }[];
}

export async function explain(file: string, options: ExplainOptions): Promise<void> {
  const plan = await loadNodes(file, options);
  const view = new NodeView(plan, [], new Findings());
  console.log((options.format === 'mermaid' ? asMermaid : asText)(bootOrder(plan, view), usesOf(view)).join('\n'));
}

function bootOrder({ kind, files, units }: NodePlan, { pods }: NodeView): string[] {
  const seeding = `the seeder fetches, verifies and installs ${files.length} files, then opens the gate`;
  if (kind === SEED_KIND) return ['cloud-init puts the gate on the gated units', seeding, 'the gated units start'];

  const images = files.filter(({ content }) => content.kind === 'image').length;
  const isWorker = kind === 'workers';
  const steps = [
    'cloud-init puts the gate on containerd and kubelet',
    seeding,
    `systemd starts ${units.toSorted().join(', ')}`,
    kind === 'masters' && 'the agent attaches and mounts the volume, and etcd starts',
    `the agent imports ${images} image${images === 1 ? '' : 's'}${isWorker ? '' : ' and waits for quorum'}`,
    `kubelet starts${pods.length > 0 ? `, and runs ${pods.map(({ name }) => name).join(', ')}` : ''}`,
    `the agent waits for ${isWorker ? 'the Node' : '/readyz, login, the Node and the load balancer'}, then signals CloudFormation`,
  ];
  return steps.filter((step) => step !== false);
}

function usesOf({ plan, consumers }: NodeView): Use[] {
  const files = plan.files.toSorted((a, b) => (a.path < b.path ? -1 : 1));
  return files.map((file) => ({
    file,
    mountedBy: consumers
      .filter(({ container }) => container?.mounts.some(({ host }) => host && isWithin(file.path, host.path)))
      .map(({ name }) => name),
    readBy: consumers.flatMap(({ name, needs, container }) =>
      needs
        .filter(({ path, use }) =>
          use === 'file'
            ? file.path === (container?.hostPathOf(path) ?? path)
            : use === 'folder' && isWithin(file.path, path),
        )
        .map(({ flag }) => ({ name, flag: `--${flag.name}` })),
    ),
  }));
}

function asText(order: string[], uses: Use[]): string[] {
  const describe = ({ file, mountedBy, readBy }: Use) => {
    const traits = [file.mode, `${file.uid}:${file.gid}`, isSecret(file.content) && 'secret', file.live && 'live'];
    const rows = {
      'written by': [file.origin.label],
      'mounted by': mountedBy,
      'read by': readBy.map(({ name, flag }) => `${name} ${flag}`),
    };
    return [
      `${file.path} (${traits.filter(Boolean).join(', ')})`,
      ...Object.entries(rows).flatMap(([verb, names]) =>
        names.length > 0 ? `  ${verb.padEnd(10)} ${[...new Set(names)].join(', ')}` : [],
      ),
    ];
  };
  return ['Boot order', ...order.map((step, index) => `  ${index + 1}. ${step}`), '', ...uses.flatMap(describe)];
}

/** Only the files that a program mounts or reads: with the rest, the picture would be too large to follow. */
function asMermaid(order: string[], uses: Use[]): string[] {
  const ids = new Map<string, string>();
  const box = (group: string, label: string) => {
    const id = ids.get(group + label) ?? `n${ids.size}`;
    ids.set(group + label, id);
    return `${id}["${label.replaceAll('"', '#quot;')}"]`;
  };
  const edges = uses.flatMap(({ file, mountedBy, readBy }) => {
    const readers = new Set(readBy.map(({ name }) => name));
    if (readers.size + mountedBy.length === 0) return [];
    const path = box('file', file.path);
    return [
      `${box('owner', file.origin.label)} -- writes --> ${path}`,
      ...[...readers].map((name) => `${path} -- read by --> ${box('program', name)}`),
      ...mountedBy
        .filter((name) => !readers.has(name))
        .map((name) => `${path} -. mounted by .-> ${box('program', name)}`),
    ];
  });
  const chain = order.map((step) => box('step', step)).join(' --> ');
  return ['flowchart LR', '  subgraph boot [Boot order]', `    ${chain}`, '  end', ...edges.map((edge) => `  ${edge}`)];
}
