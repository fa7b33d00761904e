import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import type { Mapping } from '../../spec/data';
import type { Created, Resource } from '../resource';
import { ACCOUNT, REGION } from '../site';
import type { Account } from './account';
import type { Definition, Template } from './assembly';
import { changeOf, isRetained, type Occasion } from './changes';
import { type Graph, graphOf, inOrder, inReverseOrder, needsOf, reversed } from './dependencies';
import { evaluate, importsIn, type Scope } from './intrinsics';
import { providerOf, refuseUnknown } from './providers';
import { WAIT_CONDITION } from './providers/cloudformation';

/** The account, with the other stacks in it, whose exports a stack may import. */
interface AccountWithStacks extends Account {
  readonly stacks: Map<string, Stack>;
  stack(name: string): Stack;
}

const MAX_EXPORT_LENGTH = 1024;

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
  /** The template that is deployed, and the one that was last tried. */
  private template?: Template;
  private attempt?: Template;
  private steps: Promise<void>[] = [];
  private cancellation?: AbortController;
  /** What the last deploy has updated in place, or tried to. */
  private readonly updated = new Set<string>();

  constructor(
    readonly rehearsal: AccountWithStacks,
    readonly name: string,
  ) {
    this.id = `arn:aws:cloudformation:${REGION}:${ACCOUNT}:stack/${name}/${randomUUID()}`;
  }

  /** Creates or updates the stack. A failed update is rolled back; a failed creation is left standing to be looked at. */
  async deploy(template: Template): Promise<void> {
    refuseUnknown(template);
    const previous = this.template;
    const before = new Map(this.resources);
    const exports = this.exportsInUse();
    const operation = previous ? 'UPDATE' : 'CREATE';

    this.setStatus(`${operation}_IN_PROGRESS`);
    this.updated.clear();
    this.attempt = template;
    const cancellation = (this.cancellation = new AbortController()).signal;
    const cancelled = once(cancellation, 'abort').then(() => cancellation.throwIfAborted());
    this.steps = this.converge(graphOf(template), async (id) => {
      cancellation.throwIfAborted();
      await this.apply(id, template.Resources[id] as Definition);
    });
    try {
      await Promise.race([Promise.all(this.steps), cancelled]);
      this.refuseLongExports(template);
      for (const { name, value, user } of exports) {
        if (this.exported(name, template) !== value)
          throw new Error(`Export ${name} cannot be updated or deleted as it is in use by ${user}`);
      }
    } catch (error) {
      if (!previous) this.setStatus('CREATE_FAILED');
      else
        await this.rollBackUpdate(previous, before).catch((cause: unknown) => {
          throw new Error(`${(error as Error).message}\nThe rollback failed too: ${(cause as Error).message}`, {
            cause,
          });
        });
      throw error;
    }
    this.template = template;
    if (previous) this.setStatus('UPDATE_COMPLETE_CLEANUP_IN_PROGRESS');
    await this.cleanUp(template, before, 'update');
    this.setStatus(`${operation}_COMPLETE`);
  }

  /** What `CancelUpdateStack` does. */
  cancel(): void {
    this.cancellation?.abort(new Error('The update was cancelled'));
  }

  /** Takes down a failed creation, except for what is retained. */
  async rollBackCreation(): Promise<void> {
    this.setStatus('ROLLBACK_IN_PROGRESS');
    await this.halt();
    await this.failingAs('ROLLBACK_FAILED', this.remove(new Map(this.resources), 'rollback'));
    this.setStatus('ROLLBACK_COMPLETE');
  }

  /** Deletes every resource that is not retained. One that cannot be deleted keeps those that it depends on. */
  async delete(): Promise<void> {
    if (this.isProtected) throw new Error(`${this.name} cannot be deleted while it is protected`);
    const [inUse] = this.exportsInUse();
    if (inUse) throw new Error(`Export ${inUse.name} cannot be deleted as it is in use by ${inUse.user}`);

    this.setStatus('DELETE_IN_PROGRESS');
    await this.failingAs('DELETE_FAILED', this.remove(new Map(this.resources), 'deletion'));
    this.setStatus('DELETE_COMPLETE');
    this.rehearsal.stacks.delete(this.name);
  }

  /** The status of a resource, or of the stack itself. */
  statusOf(logicalId = this.name): string | undefined {
    return this.events.findLast(({ LogicalResourceId }) => LogicalResourceId === logicalId)?.ResourceStatus;
  }

  /** The template that it has or is on its way to. Like CloudFormation, it gives `?` for what is not ASCII. */
  get templateBody(): string {
    return JSON.stringify(this.attempt).replace(/[^ -~]/g, '?');
  }

  /** Whether the stack still knows a logical ID. It forgets one that an update has removed. */
  has(logicalId: string): boolean {
    return this.resources.has(logicalId) || this.attempt?.Resources[logicalId] !== undefined;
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
      const value = stack.exported(name, stack.template);
      if (value !== undefined) return value;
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

  private exported(name: string, template?: Template): unknown {
    const output = Object.values(template?.Outputs ?? {}).find(({ Export }) => Export?.Name === name);
    return output && evaluate(output.Value, this);
  }

  private refuseLongExports({ Outputs = {} }: Template): void {
    for (const { Export, Value } of Object.values(Outputs))
      if (Export && String(evaluate(Value, this)).length > MAX_EXPORT_LENGTH)
        throw new Error(`Cannot export ${Export.Name}: its value is longer than ${MAX_EXPORT_LENGTH} characters`);
  }

  private exportsInUse(): { name: string; value: unknown; user: string }[] {
    return [...this.rehearsal.stacks.values()]
      .flatMap((user) => importsIn(user.template).map((name) => ({ name, user: user.name })))
      .map((use) => ({ ...use, value: this.exported(use.name, this.template) }))
      .filter(({ value }) => value !== undefined);
  }

  /** Takes a step for each resource, as soon as those that it waits for are done. After a failure, none starts. */
  private converge(graph: Graph, step: (id: string) => Promise<void>): Promise<void>[] {
    let failure: Error | undefined;
    return inOrder(graph, async (id) => {
      if (failure) throw failure;
      await step(id).catch((cause: unknown) => {
        throw (failure ??= new Error(`${id}: ${(cause as Error).message}`, { cause }));
      });
      await this.rehearsal.network.enforce();
    });
  }

  private evaluated({ Properties = {} }: Definition): Mapping {
    return evaluate(Properties, this) as Mapping;
  }

  /** A rollback says which properties to go back to. */
  private async apply(logicalId: string, definition: Definition, backTo?: Mapping): Promise<void> {
    const state = { type: definition.Type, definition, properties: backTo ?? this.evaluated(definition) };
    const previous = this.resources.get(logicalId);
    const keep = ({ ref, attributes }: Created, isUnfinished?: boolean) =>
      void this.resources.set(logicalId, { ref, attributes, ...state, isUnfinished });
    const change = backTo ? 'update' : changeOf(previous, state);
    if (previous && change === 'none') {
      // A new DeletionPolicy or DependsOn is no update, and counts all the same.
      if (!isDeepStrictEqual(previous.definition, definition)) keep(previous);
      return;
    }

    const provider = providerOf(definition.Type);
    const context = { stack: this, logicalId, definition };
    await this.reporting(previous ? 'UPDATE' : 'CREATE', logicalId, async () => {
      if (!previous || change === 'create') {
        return keep(await provider.create(state.properties as never, { ...context, begun: (one) => keep(one, true) }));
      }
      if (previous.type !== state.type) throw new Error('Update of resource type is not permitted');
      if (state.type === WAIT_CONDITION) throw new Error(`Update to resource type ${state.type} is not supported.`);
      if (!provider.update) throw new Error(`The rehearsal cannot update a ${state.type}`);
      this.updated.add(logicalId);
      // A rollback starts from the properties that failed.
      keep(previous);
      keep(await provider.update(state.properties as never, { ...context, previous }));
    });
  }

  /** Cancels the creations that wait for signals, and lets every other step end. */
  private async halt(): Promise<void> {
    for (const id of Object.keys(this.attempt?.Resources ?? {}))
      if (this.statusOf(id) === 'CREATE_IN_PROGRESS') this.rehearsal.signals.cancel(`${this.id}/${id}`);
    await Promise.allSettled(this.steps);
  }

  /** Undoes what a failed update had reached. A resource that was replaced still exists, and is put back in use. */
  private async rollBackUpdate(template: Template, before: Map<string, Resource>): Promise<void> {
    this.setStatus('UPDATE_ROLLBACK_IN_PROGRESS');
    await this.halt();
    const reached = new Map(this.resources);
    const [graph, isReverse] = [graphOf(template), this.rehearsal.harshness.rollbackOrder === 'reverse'];
    this.attempt = template;
    // In reverse, a resource is put back first, and has to find the replaced ones that it refers to.
    if (isReverse) for (const [id, old] of before) if (!this.updated.has(id)) this.resources.set(id, old);
    const steps = this.converge(isReverse ? reversed(graph) : graph, async (id) => {
      const [old, definition] = [before.get(id) as Resource, template.Resources[id] as Definition];
      if (!this.updated.has(id)) this.resources.set(id, old);
      else await this.apply(id, definition, isReverse ? old.properties : this.evaluated(definition));
    });
    await this.failingAs('UPDATE_ROLLBACK_FAILED', Promise.all(steps));
    this.setStatus('UPDATE_ROLLBACK_COMPLETE_CLEANUP_IN_PROGRESS');
    await this.cleanUp(template, reached, 'rollback');
    this.setStatus('UPDATE_ROLLBACK_COMPLETE');
  }

  /** Deletes what has left the template, and what was replaced. */
  private async cleanUp({ Resources }: Template, earlier: Map<string, Resource>, occasion: Occasion): Promise<void> {
    const obsolete = [...earlier].filter(([id, { ref }]) => !Resources[id] || this.resources.get(id)?.ref !== ref);
    await this.remove(new Map(obsolete), occasion);
    for (const id of earlier.keys()) if (!Resources[id]) this.resources.delete(id);
  }

  private remove(doomed: Map<string, Resource>, occasion: Occasion): Promise<void> {
    const graph = new Map([...doomed].map(([id, { definition }]) => [id, needsOf(definition)]));
    return inReverseOrder(graph, async (logicalId) => {
      const previous = doomed.get(logicalId) as Resource;
      const { type, definition, properties, ref } = previous;
      const isReplaced = this.resources.get(logicalId)?.ref !== ref;
      const context = { stack: this, logicalId, definition, previous };
      const deletion = async () => await providerOf(type).delete?.(properties as never, context);

      if (isRetained(definition, occasion, isReplaced)) {
        if (!isReplaced) this.setStatus('DELETE_SKIPPED', logicalId);
        return;
      }
      // The logical ID of a replaced resource, and so its status, belongs to its successor.
      await (isReplaced ? deletion() : this.reporting('DELETE', logicalId, deletion)).catch((cause: unknown) => {
        throw new Error(`${logicalId}: ${(cause as Error).message}`, { cause });
      });
      if (!isReplaced) this.resources.delete(logicalId);
      await this.rehearsal.network.enforce();
    });
  }

  private async reporting(operation: string, logicalId: string, work: () => Promise<unknown>): Promise<void> {
    this.setStatus(`${operation}_IN_PROGRESS`, logicalId);
    await this.failingAs(`${operation}_FAILED`, work(), logicalId);
    this.setStatus(`${operation}_COMPLETE`, logicalId);
  }

  private async failingAs(status: string, work: Promise<unknown>, logicalId?: string): Promise<void> {
    await work.catch((error: unknown) => {
      this.setStatus(status, logicalId, (error as Error).message);
      throw error;
    });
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
