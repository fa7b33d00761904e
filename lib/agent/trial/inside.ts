/** The agent's `trial` command, which `runIsolated` starts in namespaces of its own. */
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { AgentConfig } from '../../protocol/agent-config';
import { isManifest, PATHS } from '../../protocol/conventions';
import { archiveOf, exportImage } from './images';
import { isolate } from './isolation';
import { parsePod } from './manifest';
import { preparePod } from './pods';
import { type Launch, start } from './process';
import { type Program, programsFor } from './programs';
import { type Outcome, OUTCOMES_FILE, type Result, SCRATCH, type Spec, SPEC_FILE } from './protocol';
import { sourceOf } from './transient-unit';
import { prepareUnit } from './units';

const PATIENCE_MS = 30_000;
/** Enough for a program to read its flags and files, where it cannot be expected to get healthy. */
const GLANCE_MS = 5000;

type Prepare = () => Launch | Promise<Launch>;
type Standing = Promise<() => Result>;

export async function runInside(): Promise<void> {
  // Outside its own namespaces, this command would change the node's own mounts and network.
  if (process.pid !== 1) throw new Error('A trial runs only in the namespaces that the agent makes for it');
  const spec = JSON.parse(readFileSync(SPEC_FILE, 'utf8')) as Spec;
  const read = (path: string) => readFileSync(sourceOf(spec.files, path), 'utf8');
  const config = JSON.parse(read(PATHS.agentConfig)) as AgentConfig;
  const programs = await Promise.all(
    programsFor(spec.names, config).map(async (program) => ({ program, prepare: await gather(program, config, read) })),
  );

  await isolate({ ...spec, files: spec.files.filter(({ path }) => !isManifest(path)) });
  // kubelet must find no pod to start.
  rmSync(PATHS.manifests, { recursive: true, force: true });

  const standings = new Map<string, Standing>();
  for (const { program, prepare } of programs) {
    standings.set(program.name, attempt(program, prepare, program.needs ? standings.get(program.needs) : undefined));
  }
  await Promise.all(standings.values());
  await sleep(spec.settleMs);

  const outcomes: Outcome[] = [];
  for (const [name, standing] of standings) outcomes.push({ name, ...(await standing)() });
  writeFileSync(OUTCOMES_FILE, JSON.stringify(outcomes));
  // When the first process of a namespace exits, the kernel kills every other one.
  process.exit(0);
}

/** Takes what a program needs from the node, while that is within reach. */
async function gather({ name, kind }: Program, config: AgentConfig, read: (path: string) => string): Promise<Prepare> {
  if (kind === 'unit') return () => prepareUnit(name, config);
  const pod = parsePod(read(`${PATHS.manifests}/${name}.yaml`));
  const [{ image }] = pod.containers;
  const mirrored = archiveOf(image, config);
  const exported = `${SCRATCH}/${name}.tar`;
  if (!mirrored) await exportImage(image, exported).catch(() => rmSync(exported, { force: true }));
  return () => preparePod(name, pod, mirrored ?? exported);
}

async function attempt(program: Program, prepare: Prepare, needed?: Standing): Standing {
  try {
    const launch = await prepare();
    const need = (await needed)?.().state ?? 'healthy';
    if (need === 'exited') throw new Error(`it needs ${program.needs}, which exits`);
    return await start(program, launch, need === 'healthy' && !program.callsAws ? PATIENCE_MS : GLANCE_MS);
  } catch (error) {
    return () => ({ state: 'unjudged', why: (error as Error).message });
  }
}
