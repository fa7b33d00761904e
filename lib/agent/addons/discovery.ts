import type { ObjectHead } from '../../protocol/addons';
import type { ApiAccess } from '../../protocol/agent-config';
import { kubernetes } from '../api';
import { unless } from '../http';

interface Resource {
  readonly name: string;
  readonly kind: string;
  readonly namespaced: boolean;
}

export interface Located {
  /** With the namespace that the object really has, or none. */
  readonly head: ObjectHead;
  readonly path: string;
}

/** An object's identity, which is the same in every version of its API. */
export function identityOf({ apiVersion, kind, namespace, name }: ObjectHead): string {
  return [groupOf(apiVersion), kind, namespace, name].join(' ');
}

export function titleOf({ kind, namespace, name }: ObjectHead): string {
  return `${kind} ${namespace ? `${namespace}/` : ''}${name}`;
}

/** Finds the URL at which the API serves each kind. It caches the answers, so each attempt makes a new one. */
export class Discovery {
  private readonly versions = new Map<string, Resource[]>();

  constructor(private readonly api: ApiAccess) {}

  /** Undefined if the kind is not served in that version. */
  async locate({ apiVersion, kind, name, namespace: given = 'default' }: ObjectHead): Promise<Located | undefined> {
    const base = `${groupOf(apiVersion) ? '/apis' : '/api'}/${apiVersion}`;
    const list = () => kubernetes<{ resources?: Resource[] }>(this.api, base).catch(unless(404));
    const resources = this.versions.get(base) ?? (await list())?.resources ?? [];
    this.versions.set(base, resources);

    const resource = resources.find((one) => one.kind === kind && !one.name.includes('/'));
    if (!resource) return undefined;
    const namespace = resource.namespaced ? given : undefined;
    const steps = [...(namespace ? ['namespaces', namespace] : []), resource.name, name];
    return { head: { apiVersion, kind, namespace, name }, path: [base, ...steps.map(encodeURIComponent)].join('/') };
  }

  /**
   * Like `locate`, in whichever version is served. The version that an object was applied in may have been retired
   * since.
   */
  async locateInAnyVersion(head: ObjectHead): Promise<Located | undefined> {
    const [found, group] = [await this.locate(head), groupOf(head.apiVersion)];
    if (found || !group) return found;
    const served = await kubernetes<{ versions: { groupVersion: string }[] }>(this.api, `/apis/${group}`).catch(
      unless(404),
    );
    for (const { groupVersion } of served?.versions ?? []) {
      const other = await this.locate({ ...head, apiVersion: groupVersion });
      if (other) return other;
    }
    return undefined;
  }
}

function groupOf(apiVersion: string): string {
  return apiVersion.replace(/\/?[^/]*$/, '');
}
