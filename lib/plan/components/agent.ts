import { readFileSync } from 'node:fs';
import { packagePath, readAsset } from '../../spec/assets';
import { bytes, text, yaml } from '../content';
import { PATHS } from '../conventions';
import { addArchive, addBinary } from '../downloads';
import { addLocalKubeconfig } from '../kubeconfig';
import type { Feature } from '../node-builder';

/** The agent and its units. It comes after every feature that has objects for it to apply. */
export const agent: Feature = (node) => {
  addArchive(node, 'node', '24.15.0', [PATHS.agentRuntime]);
  addBinary(node, 'kubectl', node.spec.version.text, '/usr/local/bin/kubectl');
  node.addFile(PATHS.agentScript, bytes(readFileSync(packagePath('dist', 'bundles', 'agent.js'))), { mode: '0644' });

  // The agent creates the RBAC bindings, so it cannot depend on one.
  const { client } = addLocalKubeconfig(node, 'admin', {
    commonName: 'kubeseed:agent',
    organization: 'system:masters',
  });
  node.agent.admin = { ...client, authority: node.authority('cluster') };
  if (node.isMaster) node.agent.objects = node.addFile('/etc/kubeseed/objects.yaml', yaml(...node.objects));

  node.addAgentService('ready');
  node.addAgentService('sync');
  node.addFile(`${PATHS.units}/kubeseed-sync.timer`, text(readAsset('units/kubeseed-sync.timer')), { mode: '0644' });
  node.start('kubeseed-ready.service');
  node.start('kubeseed-sync.timer');
};
