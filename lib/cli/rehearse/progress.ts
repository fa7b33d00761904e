import type { Rehearsal } from '../../rehearsal/rehearsal';

const MILESTONES = /(?<=kubeseed: )(revision \w+ is installed|the node is ready|BOOT FAILED at step [\w-]+)/g;

/** Prints what the stacks and the nodes reach, until the function that it gives back is called. */
export function showProgress({ stacks, ec2 }: Rehearsal): () => void {
  const started = Date.now();
  const said = new Set<string>();
  const look = () => {
    const lines = [
      ...[...stacks.values()].map((stack) => `${stack.name}: ${stack.statusOf()}`),
      ...ec2.instances.flatMap(({ id, guest }) =>
        ['launched', ...(guest.console.match(MILESTONES) ?? [])].map(
          (milestone) => `${ec2.nameOf(id)}: ${milestone.replace(/^revision \w+/, 'the seed')}`,
        ),
      ),
    ];
    for (const line of lines.filter((one) => !said.has(one))) {
      console.error(`${String(Math.round((Date.now() - started) / 1000)).padStart(4)}s ${line}`);
      said.add(line);
    }
  };
  const timer = setInterval(look, 500);
  return () => clearInterval(timer);
}
