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
  /**
   * The resources that hold the add-on. The revision of the last holder is applied, and an object stays for as long as
   * the revision of any holder has it.
   */
  readonly holders: readonly Holder[];
  /** The last holder's revision or, once no holder is left, the revision to remove. */
  readonly revision: string;
  /**
   * The order undoes a deploy that failed, so the masters must not remove anything that was there before the add-on.
   */
  readonly isUndo: boolean;
}

/** By the add-ons' names. */
export type AddonOrders = Partial<Record<string, AddonOrder>>;

/** An annotation, `keep` or `delete`, that says what becomes of an object when it leaves its add-on. */
const ON_REMOVAL = 'kubeseed/on-removal';

/** Deleting one of these deletes data, or objects that are not the add-on's. */
const HOLDS_DATA = ['Namespace', 'CustomResourceDefinition', 'PersistentVolumeClaim', 'PersistentVolume'];

export function staysOnRemoval(kind: string, annotations: Partial<Record<string, unknown>> = {}, keepData = true) {
  const wish = annotations[ON_REMOVAL];
  return wish === 'keep' || (wish !== 'delete' && keepData && HOLDS_DATA.includes(kind));
}
