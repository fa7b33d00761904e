import { FORMAT_VERSION } from './keys';
import type { Store } from './store';

/** A later format is written beside this one, whose objects may then be out of date. */
export async function expectKnownFormat(store: Store): Promise<void> {
  const versions = (await store.folders('')).map((folder) => Number(/^v(\d+)\/$/.exec(folder)?.[1] ?? 0));
  const newest = Math.max(0, ...versions);
  if (newest > FORMAT_VERSION) {
    throw new Error(
      `The store has format ${newest}, and this release knows only format ${FORMAT_VERSION}. Upgrade cdk-kubeseed.`,
    );
  }
}
