/** The configuration that runs: that of the templates which CloudFormation holds, and of the assets that they name. */
import { progressOf } from '../../protocol/progress';
import { fill } from '../../spec/placeholders';
import { parseS3Uri } from '../../spec/values';
import { configurationAt } from '../assembly';
import { resourcesOf } from '../assembly/expressions';
import type { AssembledStack, Choice } from '../assembly/folder';
import { constructsOf, type Site, sitesIn, type Stack } from '../assembly/stacks';
import { Failure } from '../failure';
import type { Account } from '../operate/account';
import type { Configuration } from './model';

interface RunningStack extends Stack {
  readonly status: string;
  readonly accountId?: string;
}

/** In these states, a stack's resources are what its template says. A rollback puts the earlier template back. */
const SETTLED = /^(CREATE|UPDATE|UPDATE_ROLLBACK|IMPORT|IMPORT_ROLLBACK)_COMPLETE/;
const NEVER_CREATED = /^(ROLLBACK_|DELETE_|REVIEW_|CREATE_FAILED)/;

/** `wanted` is what is to be deployed. `unknown` says where the nodes may not have what the templates say. */
export async function deployedConfiguration(
  account: Account,
  wanted: Site<AssembledStack>,
  { stack: name = wanted.stack.name, cluster }: Choice,
): Promise<{ configuration: Configuration; unknown: string[] }> {
  const own = await stacksCalled(name, account, wanted.stack);
  if (!own[0]) throw new Failure(`There is no stack ${name} in ${account.region}. Check --stack and --region.`);
  if (NEVER_CREATED.test(own[0].status))
    throw new Failure(`${name} is ${own[0].status}, so it has no cluster to compare with. kubeseed logs says why.`);
  const [, pinned = own[0].accountId] = /\/(\d{12})\//.exec(wanted.stack.environment) ?? [];
  if (pinned !== own[0].accountId)
    throw new Failure(`The app deploys to the account ${pinned}, but you are in ${own[0].accountId}. Check --profile.`);
  const site = counterpartOf(wanted, sitesIn(own), name, cluster);

  const [stacks, unknown]: [RunningStack[], string[]] = [[...own], []];
  for (const other of workerStacksOf(wanted, name)) {
    try {
      stacks.push(
        ...(await stacksCalled(other, account, wanted.stack)).filter(({ status }) => !NEVER_CREATED.test(status)),
      );
    } catch (error) {
      // A stack of workers has to be read, or its groups would pass for new ones.
      if (holdsWorkers(wanted, other) || !account.isDenial(error)) throw error;
      unknown.push(`Access to ${other} is denied. If that stack has workers of this cluster, they are left out.`);
    }
  }
  const configuration = await configurationAt(site, stacks);

  const inUse = stacks.filter(
    (one) => one === site.stack || configuration.groups.some(({ stack }) => stack === one.name),
  );
  for (const { name, status } of inUse.filter(({ status }) => !SETTLED.test(status)))
    unknown.push(`${name} is ${status}. This compares with its template, which the nodes may not have reached.`);
  const bucket = configuration.guards && site.stack.physicalIds?.[site.store];
  const rollout = bucket ? await account.unfinishedRollout(bucket) : undefined;
  if (rollout instanceof Error)
    unknown.push(`Whether a rollout is under way is not known, because ${rollout.message}.`);
  else if (rollout)
    unknown.push(`${progressOf(rollout)[0]} Until it ends, the masters may not have what the stack says.`);
  return { configuration, unknown };
}

/** A stack and those nested in it, or none if it does not exist. */
async function stacksCalled(id: string, account: Account, local: Stack, top?: RunningStack): Promise<RunningStack[]> {
  const found = await account.stack(id);
  if (!found) return [];
  const { template, status, physicalIds, pseudoParameters } = found;
  const asset = async (uri: string) => {
    // An asset is named after its content, so one that has not changed is at hand.
    const same = await local.asset(uri);
    const source = parseS3Uri(fill(uri, ({ name }) => pseudoParameters[name] ?? name));
    return same instanceof Error && source ? account.object(source.bucket, source.key) : same;
  };
  const { name, isProtected } = top ?? found;
  const accountId = pseudoParameters['AWS::AccountId'];
  const stack = { name, isProtected, status, accountId, physicalIds, asset, resources: resourcesOf(template) };

  const stacks: RunningStack[] = [stack];
  for (const { id: child, Type } of stack.resources) {
    const arn = Type === 'AWS::CloudFormation::Stack' && physicalIds[child];
    if (arn) stacks.push(...(await stacksCalled(arn, account, local, stack)));
  }
  return stacks;
}

function counterpartOf<In extends Stack>(wanted: Site, sites: Site<In>[], stack: string, cluster?: string): Site<In> {
  const alike = sites.filter(({ bearer }) => bearer.Type === wanted.bearer.Type);
  const found =
    alike.find(({ name, entry }) => cluster !== undefined && [name, entry?.Path].includes(cluster)) ??
    alike.find(({ store }) => store === wanted.store) ??
    alike.find(({ name }) => name === wanted.name) ??
    // A cluster that the app adds to a stack has no deployed counterpart. A cluster that the app only renames has one.
    (alike.length === 1 && sitesIn([wanted.stack]).length === 1 && cluster === undefined ? alike[0] : undefined);
  if (found) return found;
  if (alike.length === 0) throw new Failure(`${stack} has no ${wanted.name}, so a deploy would create it.`);
  throw new Failure(`Give --cluster one of those in ${stack}: ${alike.map(({ name }) => name).join(', ')}.`, true);
}

/** A group that was dropped may be in any stack of the app, or in the one that a file without workers no longer has. */
function workerStacksOf({ stack, bearer }: Site<AssembledStack>, deployed: string): string[] {
  if (!bearer.Properties.Record) return [];
  const beside =
    stack.name === deployed ? stack.stage.filter(({ environment }) => environment === stack.environment) : [];
  return [...new Set([...beside.map(({ name }) => name), `${deployed}-workers`])].filter((name) => name !== deployed);
}

function holdsWorkers(site: Site<AssembledStack>, stack: string): boolean {
  const templates = site.stack.stage.filter(({ name }) => name === stack);
  return constructsOf(site, templates).length > 0;
}
