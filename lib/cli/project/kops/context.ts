import type { Draft } from './draft';
import type { FileAssets } from './files';
import type { Group } from './groups';
import type { Setting } from './setting';
import type { Target } from './target';

/** What each part of an import reads from, and writes to. */
export interface Import {
  /** The `spec` of the kops Cluster. */
  readonly spec: Setting;
  readonly groups: readonly Group[];
  readonly assets: FileAssets;
  readonly target: Target;
  readonly draft: Draft;
}
