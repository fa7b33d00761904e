/** A cloud assembly on disk, read without the CDK. */
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { Failure } from '../failure';
import { resourcesOf, textOf } from './expressions';
import { type Site, sitesIn, type Stack } from './stacks';

export interface AssembledStack extends Stack {
  /** The stacks of this stack's stage, itself included. No others can refer to it. */
  readonly stage: readonly AssembledStack[];
  /** As in `aws://ACCOUNT/REGION`. */
  readonly environment: string;
  /** What synth has noted on each construct, by its path with a slash in front. */
  annotations(): Annotations;
}

type Annotations = Partial<Record<string, { type: string; data?: unknown }[]>>;

interface Artifact {
  readonly type: string;
  readonly environment: string;
  readonly metadata?: Annotations;
  readonly additionalMetadataFile?: string;
  readonly properties: {
    readonly file: string;
    readonly directoryName: string;
    readonly templateFile: string;
    readonly stackName?: string;
    readonly terminationProtection?: boolean;
  };
}

export interface Choice {
  /** A cluster's name, or the path of a `ControlPlane` or a `NodeSeed`. */
  readonly cluster?: string;
  /** A stack's name. It decides only if `cluster` leaves several. */
  readonly stack?: string;
}

/** The one cluster or `NodeSeed` of an assembly, or the one that was chosen. */
export function siteIn(folder: string, { cluster, stack }: Choice): Site<AssembledStack> {
  if (!existsSync(join(folder, 'manifest.json')))
    throw new Failure(`${folder} is not a cloud assembly. Give a cluster file, or the cdk.out of cdk synth.`);
  const all = sitesIn(stacksIn(folder));
  if (all.length === 0) throw new Failure(`${folder} has no ControlPlane and no NodeSeed.`);
  if (all.some(({ entry }) => !entry))
    throw new Failure(
      `${folder} was made by an earlier cdk-kubeseed, which left too little in it. Run cdk synth again.`,
    );

  const named = all.filter(({ name, entry }) => cluster === undefined || [name, entry?.Path].includes(cluster));
  const [site, another] = named.length > 1 && stack ? named.filter((one) => one.stack.name === stack) : named;
  if (site && !another) return site;
  const choices = all.map(({ name, entry }) => (name === entry?.Path ? name : `${name} (${entry?.Path})`));
  throw new Failure(`Give --cluster the name or the path of one of those in ${folder}: ${choices.join(', ')}.`, true);
}

/** Every stack of an assembly, those of its stages and the nested ones included. */
function stacksIn(folder: string): AssembledStack[] {
  const { artifacts = {} } = readJson(join(folder, 'manifest.json')) as { artifacts?: Record<string, Artifact> };
  const ofType = (type: string) => Object.entries(artifacts).filter(([, one]) => one.type === type);
  const assets = new Map(
    ofType('cdk:asset-manifest').flatMap(([, one]) => assetsIn(join(folder, one.properties.file))),
  );
  const pathOf = (uri: string) => assets.get(/([0-9a-f]{64})\.json$/.exec(uri)?.[1] ?? '');
  const asset = (uri: string) => {
    const path = pathOf(uri);
    const lost = new Error(`${folder} has lost ${path ?? 'an asset'}`);
    return Promise.resolve(path && existsSync(path) ? readFileSync(path, 'utf8') : lost);
  };

  const stage: AssembledStack[] = [];
  for (const [id, { properties, environment, metadata, additionalMetadataFile }] of ofType(
    'aws:cloudformation:stack',
  )) {
    const { stackName: name = id, terminationProtection: isProtected = false, templateFile } = properties;
    const annotations = () => ({
      ...metadata,
      ...(additionalMetadataFile ? (readJson(join(folder, additionalMetadataFile)) as Annotations) : {}),
    });
    const add = (template: string) => {
      const resources = resourcesOf(readJson(template));
      stage.push({ name, resources, isProtected, asset, stage, environment, annotations });
      const nested = resources.filter(({ Type }) => Type === 'AWS::CloudFormation::Stack');
      nested.flatMap(({ Properties }) => pathOf(textOf(Properties.TemplateURL)) ?? []).forEach(add);
    };
    add(join(folder, templateFile));
  }
  const stages = ofType('cdk:cloud-assembly').map(([, { properties }]) => join(folder, properties.directoryName));
  return [...stage, ...stages.flatMap(stacksIn)];
}

/** Each file's path, by its hash. */
function assetsIn(manifest: string): [string, string][] {
  const { files = {} } = readJson(manifest) as { files?: Record<string, { source: { path?: string } }> };
  // An asset that a command builds has no path, and is none of ours.
  return Object.entries(files).flatMap(([hash, { source }]) =>
    source.path === undefined ? [] : [[hash, resolve(dirname(manifest), source.path)]],
  );
}

function readJson(file: string): object {
  try {
    return { ...(JSON.parse(readFileSync(file, 'utf8')) as object) };
  } catch {
    throw new Failure(`${file} is missing or damaged. Run cdk synth again.`);
  }
}
