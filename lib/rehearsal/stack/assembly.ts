import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Mapping } from '../../spec/data';

export interface Definition {
  readonly Type: string;
  readonly Properties?: Mapping;
  readonly DependsOn?: string | string[];
  readonly DeletionPolicy?: string;
  readonly UpdateReplacePolicy?: string;
  readonly CreationPolicy?: { readonly ResourceSignal: { readonly Count: number; readonly Timeout: string } };
  readonly UpdatePolicy?: {
    readonly AutoScalingRollingUpdate?: RollingUpdate;
    readonly AutoScalingInstanceRefresh?: { readonly Preferences: { readonly MaxHealthyPercentage: number } };
  };
}

export interface RollingUpdate {
  readonly MaxBatchSize?: number;
  readonly MinInstancesInService?: number;
  readonly WaitOnResourceSignals?: boolean;
  readonly PauseTime?: string;
}

export interface Template {
  readonly Parameters?: Record<string, { Default?: unknown }>;
  readonly Resources: Record<string, Definition>;
  readonly Outputs?: Record<string, { Value: unknown; Export?: { Name: string } }>;
}

export interface Asset {
  /** It may still hold `${AWS::AccountId}` and `${AWS::Region}`. */
  readonly bucket: string;
  readonly key: string;
  readonly path: string;
  /** Absent for a folder. */
  readonly bytes?: Buffer;
}

export interface StackArtifact {
  readonly name: string;
  /** As in `aws://ACCOUNT/REGION`. */
  readonly environment: string;
  readonly isProtected: boolean;
  readonly template: Template;
  readonly assets: readonly Asset[];
}

interface Artifact {
  readonly type: string;
  readonly environment: string;
  readonly dependencies?: string[];
  readonly properties: { file: string; templateFile: string; stackName?: string; terminationProtection?: boolean };
}

interface FileAsset {
  readonly source: { path: string; packaging: string };
  readonly destinations: Record<string, { bucketName: string; objectKey: string }>;
}

/** The stacks of a cloud assembly, each after those that it depends on. */
export function readAssembly(directory: string): StackArtifact[] {
  const read = (file: string): unknown => JSON.parse(readFileSync(resolve(directory, file), 'utf8'));
  const { artifacts = {} } = read('manifest.json') as { artifacts?: Record<string, Artifact> };
  const inOrder = (ids: string[] = []): Artifact[] =>
    ids.flatMap((id) => (artifacts[id] ? [...inOrder(artifacts[id].dependencies), artifacts[id]] : []));

  const assetsOf = ({ properties }: Artifact): Asset[] =>
    Object.values((read(properties.file) as { files?: Record<string, FileAsset> }).files ?? {}).flatMap(
      ({ source, destinations }) => {
        const path = resolve(directory, source.path);
        const bytes = source.packaging === 'zip' ? undefined : readFileSync(path);
        return Object.values(destinations).map((to) => ({ bucket: to.bucketName, key: to.objectKey, path, bytes }));
      },
    );

  const stacks = [...new Set(inOrder(Object.keys(artifacts)))].filter(({ type }) => type.endsWith(':stack'));
  return stacks.map(({ properties, environment, dependencies = [] }) => ({
    name: properties.stackName ?? properties.templateFile.replace('.template.json', ''),
    environment,
    isProtected: properties.terminationProtection ?? false,
    template: read(properties.templateFile) as Template,
    assets: dependencies.flatMap((id) => (artifacts[id]?.type === 'cdk:asset-manifest' ? assetsOf(artifacts[id]) : [])),
  }));
}
