import { readFileSync } from 'node:fs';
import { text, yaml } from '../../protocol/content';
import { clusterTag, PATHS } from '../../protocol/conventions';
import { builtPath, readAsset } from '../../spec/assets';
import { sha256 } from '../../store/digest';
import { addArchive } from '../downloads';
import type { Feature } from '../node-builder';

let hash: string | undefined;

function agentHash(): string {
  return (hash ??= sha256(readFileSync(builtPath('agent.js'))));
}

/** The agent and its units. It comes after every feature that has objects or live files for it. */
export const agent: Feature = (node) => {
  addArchive(node, 'node', [PATHS.agentRuntime]);
  node.addFile(PATHS.agentScript, { kind: 'agent', sha256: agentHash() }, { mode: '0644' });
  node.agent.kind = node.kind;
  node.agent.group = node.group;
  node.addAgentService('ready');
  node.start('kubeseed-ready.service');

  node.addAgentService('sync');
  node.addFile(`${PATHS.units}/kubeseed-sync.timer`, text(readAsset('units/kubeseed-sync.timer')), { mode: '0644' });
  node.start('kubeseed-sync.timer');
  node.addAgentService('lifecycle');
  node.start('kubeseed-lifecycle.service');

  if (node.isMaster) {
    node.agent.objects = node.addFile(PATHS.objects, yaml(...node.objects));
    node.agent.clusterTag = clusterTag(node.spec.name);
    node.agent.kubernetesVersion = node.spec.version.text;
    node.addAgentService('images');
    node.start('kubeseed-images.service');
    node.addAgentService('maintenance');
    node.start('kubeseed-maintenance.service');
  }
  if (node.kind !== 'workers') {
    node.addAgentService('follower');
    node.start('kubeseed-follower.service');
  }
};
