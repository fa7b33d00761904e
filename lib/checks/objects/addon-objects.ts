/** The objects of `addons.manifests`, each with the place that it came from. */
import { type Mapping, selectMappings } from '../../spec/data';
import { Findings, type Key, keyed } from '../../spec/findings';
import { LocalFiles } from '../../spec/local-files';
import { headOf, unlisted } from '../../spec/objects';
import { textAt } from '../pod-view';
import { isNamespaced } from './kinds';

export interface AddonObject {
  readonly value: Mapping;
  readonly apiVersion: string;
  readonly kind: string;
  readonly name: string;
  readonly file: string;
  /** The option that names its file. */
  readonly key: Key;
}

/**
 * Reads the files again, because the plan holds all their objects as one add-on, without their places. What cannot be
 * read has been reported by then.
 */
export function readAddons(files: readonly string[], directory: string): AddonObject[] {
  const local = new LocalFiles(directory, new Findings());
  return keyed(files, 'addons', 'manifests').flatMap(([file, key]) =>
    selectMappings(local.yaml(file, key)?.values, '*')
      .filter(({ apiVersion, kind }) => apiVersion && kind)
      .flatMap(unlisted)
      .map((value) => ({ ...headOf(value), value, file, key })),
  );
}

/** An object's identity, which is the same in every version of its API. */
export function identityOf(value: unknown): string {
  const { apiVersion, kind, name } = headOf(value);
  const group = apiVersion.replace(/\/?[^/]*$/, '');
  return [group, kind, namespaceOf(value), name].join(' ');
}

export function namespaceOf(value: unknown): string {
  return textAt(value, 'metadata.namespace') || (isNamespaced(textAt(value, 'kind')) ? 'default' : '');
}
