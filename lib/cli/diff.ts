import { inScratchFolder } from '../store/scratch';
import { assembledConfiguration } from './assembly';
import { type AssembledStack, type Choice, siteIn } from './assembly/folder';
import type { Site } from './assembly/stacks';
import { bundle } from './bundles';
import { Failure } from './failure';
import { isFolder, loadPlan } from './load';
import { compare } from './preview/compare';
import { deployedConfiguration } from './preview/deployed';
import { configurationOf } from './preview/from-plan';
import type { Configuration, Preview } from './preview/model';
import { asJson, asText } from './preview/report';
import { synthesize } from './synthesize';

export interface DiffOptions extends Choice {
  readonly json?: boolean;
  readonly profile?: string;
  readonly region?: string;
}

/**
 * Prints what a deploy of one file or assembly would change in another. It never shows a file's content, and it exits 1
 * if a deploy would refuse the change.
 */
export async function diff(beforeFile: string, afterFile: string, options: DiffOptions): Promise<void> {
  // Two files go through one release of this library, so their options tell all that their templates would.
  const needsTemplates = isFolder(beforeFile) || isFolder(afterFile);
  const load = (file: string): Promise<Configuration> | Configuration =>
    needsTemplates ? withSite(file, options, assembledConfiguration) : configurationOf(loadPlan(file));
  const [before, after] = [await load(beforeFile), await load(afterFile)];
  if (!before.guards !== !after.guards) throw new Failure('A NodeSeed cannot be compared with a cluster.', true);
  show(compare(before, after), options);
}

/** The same, against the cluster that runs. It only reads. */
export async function diffDeployed(file: string, options: DiffOptions): Promise<void> {
  await withSite(file, options, async (site) => {
    const after = await assembledConfiguration(site);
    const pinned = /\/(?!unknown-region$)([^/]+)$/.exec(site.stack.environment)?.[1];
    const account = await bundle('operate').Account.open({
      profile: options.profile,
      region: options.region ?? pinned,
    });
    const { configuration, unknown } = await deployedConfiguration(account, site, options);
    const preview = compare(configuration, after);
    show({ ...preview, unknown: [...unknown, ...preview.unknown] }, options);
  });
}

/** A cluster file is synthesized, into a folder that lasts as long as the work. */
function withSite<T>(file: string, choice: Choice, work: (site: Site<AssembledStack>) => Promise<T>): Promise<T> {
  if (isFolder(file)) return work(siteIn(file, choice));
  loadPlan(file);
  return inScratchFolder(async (folder) => work(siteIn(await synthesize(file, folder), {})));
}

function show(preview: Preview, { json }: DiffOptions): void {
  console.log((json ? asJson : asText)(preview));
  if (preview.refused.length > 0) throw new Failure();
}
