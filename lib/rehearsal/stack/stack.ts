import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { Mapping } from '../../spec/data';
import type { Rehearsal } from '../rehearsal';
import { ACCOUNT, REGION } from '../site';
import type { Definition, Template } from './assembly';
import { evaluate, referencesIn, type Scope } from './intrinsics';
import { type Created, providerOf } from './providers';

export interface Resource extends Created {
  readonly type: string;
  readonly properties: Mapping;
}

interface StackEvent {
  readonly StackId: string;
  readonly LogicalResourceId: string;
  readonly PhysicalResourceId?: string;
  readonly ResourceStatus: string;
  readonly ResourceStatusReason?: string;
}

/** CloudFormation, for one stack. */
export class Stack implements Scope {
  readonly id: string;
  readonly resources = new Map<string, Resource>();
  readonly events: StackEvent[] = [];
  isProtected = false;
  /** The one that is deployed, and the one that was last tried. */
  private template?: Template;
  private attempt?: Template;
  private steps: Promise<void>[] = [];

  constructor(
    readonly rehearsal: Rehearsal,
    readonly name: string,
  ) {
    this.id = `arn:aws:cloudformation:${REGION}:${ACCOUNT}:stack/${name}/${randomUUID()}`;
  }

  /** Creates or updates the stack. A failed update is rolled back; a failed creation is left standing to be looked at. */
  async deploy(template: Template): Promise<void> {
    const previous = this.template;
    const before = new Map(this.resources);
    const touched = new Set<string>();
    const operation = previous ? 'UPDATE' : 'CREATE';

    this.setStatus(`${operation}_IN_PROGRESS`);
    this.attempt = template;
    this.steps = this.converge(template, touched);
    try {
      await Promise.all(this.steps);
    } catch (error) {
      this.setStatus(previous ? 'UPDATE_ROLLBACK_IN_PROGRESS' : 'CREATE_FAILED');
      if (!previous) throw error;
      await Promise.allSettled(this.steps);
      // It goes in forward order, over what the update had reached.
      const reached = new Map(this.resources);
      await Promise.all(this.converge(previous, new Set(), touched));
      await this.cleanUp(previous, reached);
      this.setStatus('UPDATE_ROLLBACK_COMPLETE');
      throw error;
    }
    this.template = template;
    await this.cleanUp(template, before);
    this.setStatus(`${operation}_COMPLETE`);
  }

  /** Takes down a failed creation, in reverse order, except for what is retained. */
  async rollBackCreation(): Promise<void> {
    this.setStatus('ROLLBACK_IN_PROGRESS');
    await Promise.allSettled(this.steps);
    for (const [logicalId, resource] of [...this.resources].reverse()) {
      const isRetained = this.attempt?.Resources[logicalId]?.DeletionPolicy === 'Retain';
      if (!isRetained) await this.remove(logicalId, resource);
      this.setStatus(isRetained ? 'DELETE_SKIPPED' : 'DELETE_COMPLETE', logicalId);
    }
    this.setStatus('ROLLBACK_COMPLETE');
  }

  /** The status of a resource, or of the stack itself. */
  statusOf(logicalId = this.name): string | undefined {
    return this.events.findLast(({ LogicalResourceId }) => LogicalResourceId === logicalId)?.ResourceStatus;
  }

  /** The value of the output whose logical ID holds these words. */
  output(words: string): string {
    const [, output] = Object.entries(this.template?.Outputs ?? {}).find(([id]) => id.includes(words)) ?? [];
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
    const parameter = this.attempt?.Parameters?.[name];
    if (parameter) return parameter.Default ?? name;
    return { ...pseudo, 'AWS::StackId': this.id, 'AWS::StackName': this.name }[name] ?? this.resource(name).ref;
  }

  attribute(name: string, attribute: string): unknown {
    const value = this.resource(name).attributes?.[attribute];
    if (value === undefined) throw new Error(`${name} has no attribute ${attribute}`);
    return value;
  }

  imported(name: string): unknown {
    for (const stack of this.rehearsal.stacks.values()) {
      const output = Object.values(stack.template?.Outputs ?? {}).find(({ Export }) => Export?.Name === name);
      if (output) return evaluate(output.Value, stack);
    }
    throw new Error(`No export named ${name} found`);
  }

  outputOf(stack: string, output: string): unknown {
    return this.rehearsal.stack(stack).output(output);
  }

  private resource(name: string): Resource {
    const resource = this.resources.get(name);
    if (!resource) throw new Error(`${name} does not exist`);
    return resource;
  }

  /** Brings each resource, or each of `only`, to its definition as soon as those that it depends on are done. */
  private converge(
    { Resources, Parameters = {} }: Template,
    touched: Set<string>,
    only?: Set<string>,
  ): Promise<void>[] {
    const started = new Map<string, Promise<void>>();
    let failed = false;
    const apply = async (id: string, definition: Definition) => {
      if (failed) throw new Error(`${id} was cancelled`);
      if (only && !only.has(id)) return;
      await this.apply(id, definition, touched, only !== undefined).catch((error: unknown) => {
        failed = true;
        throw new Error(`${id}: ${(error as Error).message}`, { cause: error });
      });
    };
    const start = (id: string, trail: string[]): Promise<void> => {
      const definition = Resources[id];
      if (!definition) throw new Error(`Nothing in the template is called ${id}`);
      if (trail.includes(id)) throw new Error(`Circular dependency: ${[...trail, id].join(' -> ')}`);
      const references = referencesIn(definition.Properties).filter((name) => !Parameters[name]);
      const needs = [...(definition.DependsOn ?? []), ...references];
      const step =
        started.get(id) ??
        Promise.all(needs.map((one) => start(one, [...trail, id]))).then(() => apply(id, definition));
      started.set(id, step);
      return step;
    };
    return Object.keys(Resources).map((id) => start(id, []));
  }

  private async apply(
    logicalId: string,
    definition: Definition,
    touched: Set<string>,
    isRollback: boolean,
  ): Promise<void> {
    const properties = evaluate(definition.Properties ?? {}, this) as Mapping;
    const previous = this.resources.get(logicalId);
    if (previous && !isRollback && isDeepStrictEqual(previous.properties, properties)) return;

    const provider = providerOf(definition.Type);
    const [operation, change] = previous ? ['UPDATE', provider.update] : ['CREATE', provider.create];
    if (!change) throw new Error(`The rehearsal cannot update a ${definition.Type}`);
    touched.add(logicalId);
    this.setStatus(`${operation}_IN_PROGRESS`, logicalId);
    try {
      const created = await change(properties as never, { stack: this, logicalId, definition, previous });
      this.resources.set(logicalId, { ...created, type: definition.Type, properties });
      this.setStatus(`${operation}_COMPLETE`, logicalId);
    } catch (error) {
      // A rollback starts from the properties that failed.
      if (previous) this.resources.set(logicalId, { ...previous, properties });
      this.setStatus(`${operation}_FAILED`, logicalId, (error as Error).message);
      throw error;
    }
  }

  /** Deletes what has left the template, and what was replaced. */
  private async cleanUp({ Resources }: Template, earlier: Map<string, Resource>): Promise<void> {
    for (const [logicalId, previous] of earlier) {
      if (!Resources[logicalId]) this.resources.delete(logicalId);
      if (this.resources.get(logicalId)?.ref !== previous.ref) await this.remove(logicalId, previous);
    }
  }

  private async remove(logicalId: string, previous: Resource): Promise<void> {
    const context = { stack: this, logicalId, definition: { Type: previous.type }, previous };
    await providerOf(previous.type).delete?.(previous.properties as never, context);
  }

  private setStatus(ResourceStatus: string, logicalId?: string, ResourceStatusReason?: string): void {
    this.events.push({
      StackId: this.id,
      LogicalResourceId: logicalId ?? this.name,
      PhysicalResourceId: logicalId ? this.resources.get(logicalId)?.ref : this.id,
      ResourceStatus,
      ResourceStatusReason,
    });
  }
}
