import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Mapping, selectMappings, selectStrings } from '../../spec/data';
import type { Rehearsal } from '../rehearsal';
import { ACCOUNT, REGION } from '../site';
import type { Group } from './auto-scaling';
import { evaluate, referencesIn, type Scope } from './intrinsics';
import { type Created, providerOf } from './providers';

export interface Definition {
  readonly Type: string;
  readonly Properties?: Mapping;
  readonly DependsOn?: string[];
  readonly CreationPolicy?: { readonly ResourceSignal: { readonly Count: number; readonly Timeout: string } };
}

interface Template {
  readonly Resources: Record<string, Definition>;
  readonly Outputs?: Record<string, { Value: unknown }>;
}

export interface Resource extends Created {
  readonly type: string;
  readonly properties: Mapping;
}

/** CloudFormation, for the one stack of a cloud assembly. */
export class Stack implements Scope {
  readonly id: string;
  readonly resources = new Map<string, Resource>();
  readonly groups: Group[] = [];
  /** The folder of each directory asset, by its key in the asset bucket. */
  readonly code = new Map<string, string>();
  private readonly name: string;
  private readonly template: Template;

  constructor(
    readonly rehearsal: Rehearsal,
    private readonly assembly: string,
  ) {
    const artifacts = Object.entries(this.read('manifest.json').artifacts as Record<string, Mapping>);
    const [[name, artifact] = [], another] = artifacts.filter(([, { type }]) => type === 'aws:cloudformation:stack');
    if (!name || another) throw new Error(`${assembly} must hold exactly one stack`);
    this.name = name;
    this.id = `arn:aws:cloudformation:${REGION}:${ACCOUNT}:stack/${name}/${randomUUID()}`;
    this.template = this.read(selectStrings(artifact, 'properties.templateFile').join()) as unknown as Template;
  }

  /** Creates every resource as soon as those that it depends on exist. It fails with the first one that does. */
  async create(): Promise<void> {
    await this.publishAssets();
    const started = new Map<string, Promise<void>>();
    const create = (id: string, trail: string[]): Promise<void> => {
      const definition = this.template.Resources[id];
      if (!definition) throw new Error(`Nothing in the template is called ${id}`);
      if (trail.includes(id)) throw new Error(`Circular dependency: ${[...trail, id].join(' -> ')}`);
      const needs = [...(definition.DependsOn ?? []), ...referencesIn(definition.Properties)];
      const creation =
        started.get(id) ??
        Promise.all(needs.map((one) => create(one, [...trail, id]))).then(() => this.createResource(id, definition));
      started.set(id, creation);
      return creation;
    };
    await Promise.all(Object.keys(this.template.Resources).map((id) => create(id, [])));
  }

  /** The value of the output whose logical ID holds these words. */
  output(words: string): string {
    const [, output] = Object.entries(this.template.Outputs ?? {}).find(([id]) => id.includes(words)) ?? [];
    if (!output) throw new Error(`The stack has no output ${words}`);
    return String(evaluate(output.Value, this));
  }

  ref(name: string): unknown {
    const pseudo = {
      'AWS::Region': REGION,
      'AWS::AccountId': ACCOUNT,
      'AWS::Partition': 'aws',
      'AWS::URLSuffix': 'amazonaws.com',
    };
    return { ...pseudo, 'AWS::StackId': this.id, 'AWS::StackName': this.name }[name] ?? this.resource(name).ref;
  }

  attribute(name: string, attribute: string): unknown {
    const value = this.resource(name).attributes?.[attribute];
    if (value === undefined) throw new Error(`${name} has no attribute ${attribute}`);
    return value;
  }

  /** The resource of a type that has this ID, name or ARN. */
  find(type: string, id: unknown): Resource {
    const found = [...this.resources.values()].find(
      (one) => one.type === type && (one.ref === id || one.attributes?.Arn === id),
    );
    if (!found) throw new Error(`There is no ${type} ${String(id)}`);
    return found;
  }

  private resource(name: string): Resource {
    const resource = this.resources.get(name);
    if (!resource) throw new Error(`${name} does not exist`);
    return resource;
  }

  private async createResource(logicalId: string, definition: Definition): Promise<void> {
    const { statuses } = this.rehearsal.signals;
    const path = `${this.id}/${logicalId}`;
    statuses.set(path, 'CREATE_IN_PROGRESS');
    try {
      const properties = evaluate(definition.Properties ?? {}, this) as Mapping;
      const created = await providerOf(definition.Type)(properties as never, { stack: this, logicalId, definition });
      this.resources.set(logicalId, { ...created, type: definition.Type, properties });
      statuses.set(path, 'CREATE_COMPLETE');
    } catch (error) {
      statuses.set(path, 'CREATE_FAILED');
      throw new Error(`${logicalId}: ${(error as Error).message}`, { cause: error });
    }
  }

  /** What the CDK CLI does before a deploy. */
  private async publishAssets(): Promise<void> {
    const { s3 } = this.rehearsal;
    for (const asset of Object.values(this.read(`${this.name}.assets.json`).files as Mapping)) {
      const { source, destinations } = asset as { source: { path: string; packaging: string }; destinations: Mapping };
      for (const { bucketName, objectKey } of selectMappings(Object.values(destinations), '*')) {
        const [bucket, path] = [String(evaluate({ 'Fn::Sub': bucketName }, this)), join(this.assembly, source.path)];
        await s3.createBucket(bucket);
        if (source.packaging === 'zip') this.code.set(String(objectKey), path);
        else await s3.put(bucket, String(objectKey), readFileSync(path));
      }
    }
  }

  private read(file: string): Mapping {
    return JSON.parse(readFileSync(join(this.assembly, file), 'utf8')) as Mapping;
  }
}
