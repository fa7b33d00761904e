import type { AgentConfig } from '../../protocol/agent-config';
import { documentOf, yaml } from '../../protocol/content';
import { PATHS } from '../../protocol/conventions';
import type { NodePlan, PlannedFile } from '../model';

/**
 * A node's files as `render` and `NodeContents` show them. The masters' have one more, which lists the objects of the
 * add-ons. Version 0.1.0 delivered them at that path, and users' tests look for them there.
 */
export function withAddonListing({ files, addons }: NodePlan): readonly PlannedFile[] {
  const config = files.find(({ path }) => path === PATHS.agentConfig);
  const { kubernetesVersion } = ((config && documentOf(config.content)) ?? {}) as Partial<AgentConfig>;
  if (!kubernetesVersion) return files;
  const path = `/etc/kubeseed/addons/${kubernetesVersion}.yaml`;
  const content = yaml(...addons.flatMap(({ objects }) => objects));
  return [...files, { path, content, mode: '0600', uid: 0, gid: 0, origin: { label: 'add-ons', key: [] } }];
}
