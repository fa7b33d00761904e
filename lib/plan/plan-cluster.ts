import type { ClusterSpec, MachineSpec } from '../spec/cluster-spec';
import type { Findings } from '../spec/findings';
import { LocalFiles } from '../spec/local-files';
import { agent } from './components/agent';
import { apiServer } from './components/api-server';
import { cloudController } from './components/cloud-controller';
import { containerd } from './components/containerd';
import { controllerManager } from './components/controller-manager';
import { etcd } from './components/etcd';
import { host } from './components/host';
import { kubelet } from './components/kubelet';
import { scheduler } from './components/scheduler';
import { json } from './content';
import { type NodeKind, PATHS } from './conventions';
import { admission } from './features/admission';
import { aggregation } from './features/aggregation';
import { audit } from './features/audit';
import { authenticationConfig } from './features/authentication-config';
import { encryption } from './features/encryption';
import { etcdClient } from './features/etcd-client';
import { iamLogin } from './features/iam-login';
import { images } from './features/images';
import { kubeletClient } from './features/kubelet-client';
import { loadBalancing } from './features/load-balancing';
import { logs } from './features/logs';
import { proxy } from './features/proxy';
import { serviceAccounts } from './features/service-accounts';
import { staticPods } from './features/static-pods';
import { staticTokens } from './features/static-tokens';
import { tokenWebhook } from './features/token-webhook';
import { trust } from './features/trust';
import { units } from './features/units';
import type { NodePlan } from './model';
import { type Feature, NodeBuilder } from './node-builder';
import { addUserFiles } from './user-files';

export interface ClusterPlan {
  readonly spec: ClusterSpec;
  readonly nodes: { readonly masters: NodePlan; readonly apiServers?: NodePlan };
}

/** In order: a step may build on what earlier ones added. The names appear in findings and in `kubeseed explain`. */
const STEPS: Record<string, Feature> = {
  host,
  containerd,
  kubelet,
  etcd,
  'API server': apiServer,
  'etcd client': etcdClient,
  'kubelet client': kubeletClient,
  aggregation,
  'service accounts': serviceAccounts,
  admission,
  'IAM login': iamLogin,
  'token webhook': tokenWebhook,
  authentication: authenticationConfig,
  'static tokens': staticTokens,
  encryption,
  audit,
  'load balancing': loadBalancing,
  'controller manager': controllerManager,
  scheduler,
  'cloud controller': cloudController,
  agent,

  // These reach into every program above.
  logs,
  trust,
  proxy,

  files: (node) => addUserFiles(node, node.spec.files, node.kinds),
  'static pods': staticPods,
  units,

  programs: (node) => node.renderPrograms(),
  images,
  "the agent's configuration": (node) => node.addFile(PATHS.agentConfig, json(node.agent)),
};

/** `directory` is what the options' file names are relative to. */
export function planCluster(spec: ClusterSpec, directory: string, findings: Findings): ClusterPlan {
  const local = new LocalFiles(directory, findings);
  const planNode = (kind: NodeKind, machine: MachineSpec) => {
    const node = new NodeBuilder(spec, kind, machine, findings, local);
    for (const [name, step] of Object.entries(STEPS)) {
      node.owner = name;
      step(node);
    }
    return node.toPlan();
  };

  const masters = planNode('masters', spec.masters);
  return {
    spec,
    nodes: spec.apiServers ? { masters, apiServers: planNode('apiServers', spec.apiServers) } : { masters },
  };
}
