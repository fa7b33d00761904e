import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Mapping } from '../../spec/data';
import type { Rehearsal } from '../rehearsal';
import { ACCOUNT, REGION } from '../site';

export interface Definition {
  readonly Type: string;
  readonly Properties?: Mapping;
  readonly DependsOn?: string[];
  readonly CreationPolicy?: { readonly ResourceSignal: { readonly Count: number; readonly Timeout: string } };
  readonly UpdatePolicy?: { readonly AutoScalingRollingUpdate?: RollingUpdate };
}

export interface RollingUpdate {
  readonly MinInstancesInService: number;
  readonly WaitOnResourceSignals: boolean;
  readonly PauseTime: string;
}

export interface Template {
  readonly Resources: Record<string, Definition>;
  readonly Outputs?: Record<string, { Value: unknown; Export?: { Name: string } }>;
}

interface Manifest {
  readonly artifacts: Record<string, { type: string; dependencies?: string[]; properties: { templateFile: string } }>;
}

interface AssetManifest {
  readonly files: Record<
    string,
    {
      source: { path: string; packaging: string };
      destinations: Record<string, { bucketName: string; objectKey: string }>;
    }
  >;
}

/** What `cdk deploy --all` does: for each stack in order, it publishes the assets and then deploys the template. */
export async function deployAssembly(rehearsal: Rehearsal, directory: string): Promise<void> {
  const read = (file: string): unknown => JSON.parse(readFileSync(join(directory, file), 'utf8'));
  const stacks = Object.entries((read('manifest.json') as Manifest).artifacts)
    .filter(([, { type }]) => type === 'aws:cloudformation:stack')
    .sort(([name], [, { dependencies }]) => (dependencies?.includes(name) ? -1 : 0));

  for (const [name, { properties }] of stacks) {
    for (const { source, destinations } of Object.values((read(`${name}.assets.json`) as AssetManifest).files)) {
      for (const { bucketName, objectKey } of Object.values(destinations)) {
        const bucket = bucketName.replace('${AWS::AccountId}', ACCOUNT).replace('${AWS::Region}', REGION);
        await rehearsal.s3.createBucket(bucket);
        if (source.packaging === 'zip') rehearsal.functions.code.set(objectKey, join(directory, source.path));
        else await rehearsal.s3.put(bucket, objectKey, readFileSync(join(directory, source.path)));
      }
    }
    await rehearsal.stack(name).deploy(read(properties.templateFile) as Template);
  }
}
