/** A place in a kops document, and the account of what the import has made of it. */
import { isMapping } from '../../../spec/data';
import { formatKey, type Key } from '../../../spec/findings';
import { resolvePlain } from '../../../spec/yaml/scalars';

/** `obsolete` is what Kubernetes has removed, and what only steers kops itself. */
export type Reason = 'obsolete' | 'already the default' | 'not supported';

export interface Outcome {
  /** `file:line:column`. */
  readonly at: string;
  /** Such as `spec.kubelet.maxPods`. A setting's value is never reported, since it may be secret. */
  readonly setting: string;
  readonly status: Reason | 'carried over';
  /** The key of `cluster.yaml` that has it now. */
  readonly to?: string;
  readonly note?: string;
}

const UNKNOWN = 'cluster.yaml has no counterpart.';

/**
 * Reading a setting does not account for it: only `carry` and `leave` do, and `outcomes` lists whatever neither has
 * reached. So a setting that the import does not know cannot get lost.
 */
export class Setting {
  private readonly children = new Map<string | number, Setting>();
  private outcome?: Omit<Outcome, 'at' | 'setting'>;

  /** Every scalar in `value` is text, as it was spelled. */
  constructor(
    private readonly value: unknown,
    private readonly locate: (key: Key) => string,
    private readonly key: Key = [],
  ) {
    if (isMapping(value) || Array.isArray(value)) {
      const entries = Array.isArray(value) ? [...value.entries()] : Object.entries(value);
      for (const [step, child] of entries) this.children.set(step, new Setting(child, locate, [...key, step]));
    }
  }

  get at(): string {
    return this.locate(this.key);
  }

  /** Its key in its mapping. */
  get name(): string {
    return String(this.key.at(-1));
  }

  /** To kops, an empty list is as good as none. An empty mapping, as in `rbac: {}`, turns something on. */
  get isSet(): boolean {
    return this.value != null && !(Array.isArray(this.value) && this.value.length === 0);
  }

  /** Undefined unless it is a scalar. */
  get text(): string | undefined {
    return typeof this.value === 'string' ? this.value : undefined;
  }

  get boolean(): boolean | undefined {
    const value = resolvePlain(this.text ?? 'null');
    return typeof value === 'boolean' ? value : undefined;
  }

  /** The text as a flag takes it. YAML has more spellings of a boolean than a flag does. */
  get spelled(): string | undefined {
    return /^(yes|no|true|false)$/i.test(this.text ?? 'null') ? String(this.boolean ?? this.text) : this.text;
  }

  get integer(): number | undefined {
    return this.text !== undefined && /^\d+$/.test(this.text) ? Number(this.text) : undefined;
  }

  /** Empty unless it is a list. */
  get items(): Setting[] {
    return Array.isArray(this.value) ? [...this.children.values()].filter((one) => one.isSet) : [];
  }

  /** Empty unless it is a mapping. */
  get fields(): Setting[] {
    return isMapping(this.value) ? [...this.children.values()].filter((one) => one.isSet) : [];
  }

  get isAccountedFor(): boolean {
    return this.outcome !== undefined;
  }

  /** The setting at a dotted path below this one, which need not be set. kops has changed the case of some names. */
  get(path: string): Setting {
    return path.split('.').reduce<Setting>((parent, name) => {
      const found =
        parent.fields.find((one) => one.name === name) ??
        parent.fields.find((one) => one.name.toLowerCase() === name.toLowerCase());
      return found ?? new Setting(undefined, parent.locate, [...parent.key, name]);
    }, this);
  }

  /** It accounts for this setting alone. Each one below it needs an outcome of its own. */
  carry(to: string, note?: string): void {
    this.outcome ??= { status: 'carried over', to, note };
  }

  /** It accounts for all below this setting too, except for what has an outcome of its own. */
  leave(status: Reason, note: string): void {
    this.outcome ??= { status, note };
  }

  /** An outcome for every setting here and below. A whole section that shares one is listed once. */
  outcomes(inherited: Setting['outcome'] = { status: 'not supported', note: UNKNOWN }): Outcome[] {
    if (!this.isSet) return [];
    const isCarried = this.outcome?.status === 'carried over';
    const fallback = this.outcome && !isCarried ? this.outcome : inherited;
    const listed = (outcome: typeof inherited) => ({ at: this.at, setting: formatKey(this.key), ...outcome });
    const children = [...this.children.values()].filter((one) => one.isSet);
    if (!isCarried && !children.some((one) => one.hasAnyOutcome())) return [listed(fallback)];
    return [
      ...(this.outcome && isCarried ? [listed(this.outcome)] : []),
      ...children.flatMap((one) => one.outcomes(fallback)),
    ];
  }

  private hasAnyOutcome(): boolean {
    return this.isAccountedFor || [...this.children.values()].some((one) => one.hasAnyOutcome());
  }
}

/** The texts of a list's items. */
export function textsOf(list: Setting): string[] {
  return list.items.flatMap((item) => item.text ?? []);
}
