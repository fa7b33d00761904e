/** How a deploy hands an add-on to the masters: as a revision of its own, and an order that names it. */

/** The kind of their seeds and revisions. */
export const ADDON_KIND = 'addons';

/** The files of an add-on's revision. No node installs them. */
export const ADDON_FILES = {
  description: '/addon.json',
  /** One YAML document for each of the description's objects. */
  objects: '/objects.yaml',
  /** A folder, or an archive. */
  chart: '/chart',
  values: '/values.yaml',
  helm: '/helm',
};

export interface ObjectHead {
  readonly apiVersion: string;
  readonly kind: string;
  readonly name: string;
  readonly namespace?: string;
}

/** How Helm installs a chart. */
export interface Release {
  readonly name: string;
  readonly namespace: string;
  readonly wait: boolean;
  readonly timeoutSeconds: number;
  readonly keepData: boolean;
}

export interface AddonDescription {
  readonly name: string;
  /** In the order in which they are applied. */
  readonly objects: readonly ObjectHead[];
  /** Created if it is missing, and never deleted. */
  readonly namespace?: string;
  readonly release?: Release;
}

/** A CloudFormation resource that has a revision of the add-on. */
export interface Holder {
  readonly resource: string;
  readonly revision: string;
}

export interface AddonOrder {
  readonly id: string;
  /** In milliseconds since 1970. */
  readonly time: number;
  /** The last one's revision is applied. An object stays for as long as the revision of any of them has it. */
  readonly holders: readonly Holder[];
  /** That last revision or, once no holder is left, the one to remove. */
  readonly revision: string;
  /** It takes back a deploy that failed, so nothing that was there before the add-on may be removed. */
  readonly isUndo: boolean;
}

/** By the add-ons' names. */
export type AddonOrders = Partial<Record<string, AddonOrder>>;

/** With `keep` or `delete`, it says what becomes of an object that leaves its add-on. */
const ON_REMOVAL = 'kubeseed/on-removal';

/** Deleting one of these deletes data, or objects that are not the add-on's. */
const HOLDS_DATA = ['Namespace', 'CustomResourceDefinition', 'PersistentVolumeClaim', 'PersistentVolume'];

export function staysOnRemoval(kind: string, annotations: Partial<Record<string, unknown>> = {}, keepData = true) {
  const wish = annotations[ON_REMOVAL];
  return wish === 'keep' || (wish !== 'delete' && keepData && HOLDS_DATA.includes(kind));
}
