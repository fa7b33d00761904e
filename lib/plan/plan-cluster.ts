import { json } from '../protocol/content';
import { type NodeKind, PATHS } from '../protocol/conventions';
import type { ClusterSpec, MachineSpec } from '../spec/cluster-spec';
import { type Findings, keyed } from '../spec/findings';
import { LocalFiles } from '../spec/local-files';
import { addons } from './addons';
import type { AwsNeeds, PodRole } from './aws-needs';
import { agent } from './components/agent';
import { apiServer } from './components/api-server';
import { cloudController } from './components/cloud-controller';
import { containerd } from './components/containerd';
import { controllerManager } from './components/controller-manager';
import { etcd } from './components/etcd';
import { host } from './components/host';
import { kubelet } from './components/kubelet';
import { scheduler } from './components/scheduler';
import { admission } from './features/admission';
import { aggregation } from './features/aggregation';
import { audit } from './features/audit';
import { authenticationConfig } from './features/authentication-config';
import { controlPlaneNode } from './features/control-plane-node';
import { drain } from './features/drain';
import { ecr } from './features/ecr';
import { encryption } from './features/encryption';
import { etcdClient } from './features/etcd-client';
import { iamLogin } from './features/iam-login';
import { images } from './features/images';
import { kubeletClient } from './features/kubelet-client';
import { loadBalancing } from './features/load-balancing';
import { logShipping } from './features/log-shipping';
import { logs } from './features/logs';
import { members } from './features/members';
import { proxy } from './features/proxy';
import { registries } from './features/registries';
import { restarts } from './features/restarts';
import { roleInjection } from './features/role-injection';
import { serviceAccounts } from './features/service-accounts';
import { staticPods } from './features/static-pods';
import { staticTokens } from './features/static-tokens';
import { surge } from './features/surge';
import { tokenWebhook } from './features/token-webhook';
import { trust } from './features/trust';
import { units } from './features/units';
import { workerGroup } from './features/worker-group';
import { admitWorkers, joinAsWorker } from './features/worker-join';
import { reservedIdentities, type ReservedIdentity } from './identities';
import type { NodePlan } from './model';
import { type Feature, NodeBuilder, type NodeIdentity, type OwnOptions } from './node-builder';
import { addUserFiles } from './user-files';

export interface GroupPlan extends NodePlan {
  /** The cluster as these nodes see it. */
  readonly spec: ClusterSpec;
  readonly machine: MachineSpec;
  readonly aws: AwsNeeds;
}

export interface ClusterPlan {
  readonly spec: ClusterSpec;
  readonly masters: GroupPlan;
  readonly apiServers?: GroupPlan;
  readonly workers: readonly GroupPlan[];
  readonly reserved: readonly ReservedIdentity[];
}

export function groupsOf({ masters, apiServers, workers }: ClusterPlan): GroupPlan[] {
  return [masters, ...(apiServers ? [apiServers] : []), ...workers];
}

/** In order: a step may build on what earlier ones added. The names appear in findings and in `kubeseed explain`. */
type Steps = Record<string, Feature>;

const FIRST: Steps = { host, containerd, kubelet, ECR: ecr };

const CONTROL_PLANE: Steps = {
  'control-plane node': controlPlaneNode,
  members,
  etcd,
  'API server': apiServer,
  'etcd client': etcdClient,
  'kubelet client': kubeletClient,
  aggregation,
  'service accounts': serviceAccounts,
  'roles for pods': roleInjection,
  admission,
  'IAM login': iamLogin,
  'token webhook': tokenWebhook,
  'static tokens': staticTokens,
  'worker join': admitWorkers,
  encryption,
  audit,
  'load balancing': loadBalancing,
  drain,
  'controller manager': controllerManager,
  scheduler,
  'cloud controller': cloudController,
  'add-ons': addons,
  // It comes late, since it keeps OIDC users from the identities that the steps above have bound.
  authentication: authenticationConfig,
};

const WORKER: Steps = {
  'worker join': joinAsWorker,
  'worker group': workerGroup,
  registries,
  surge,
};

const LAST: Steps = {
  agent,

  // These steps change the programs that the steps above have added.
  logs,
  'log shipping': logShipping,
  trust,
  proxy,

  files: (node) => addUserFiles(node, node.spec.files, node.choices),
  'static pods': staticPods,
  units,

  programs: (node) => node.renderPrograms(),
  images,
  "the agent's configuration": (node) => node.addFile(PATHS.agentConfig, json(node.agent)),
  restarts,
};

/** The context in which a cluster's options are read. */
export interface Setting {
  /** What the options' file names are relative to. */
  readonly directory: string;
  /** Worker groups that the options name, but that are constructs of their own. */
  readonly otherGroups?: readonly string[];
}

/** Plans one kind of node at a time, so that a construct that joins a cluster plans only its own. */
export class Planner {
  private readonly local: LocalFiles;
  private readonly choices: string[];

  constructor(
    private readonly spec: ClusterSpec,
    { directory, otherGroups = [] }: Setting,
    private readonly findings: Findings,
  ) {
    this.local = new LocalFiles(directory, findings);
    const groups = [...spec.workers.map(({ name }) => name), ...otherGroups];
    this.choices = ['masters', ...(spec.apiServers ? ['apiServers'] : []), 'workers', ...groups];
  }

  cluster(): ClusterPlan {
    const { spec } = this;
    const masters = this.build(this.servers('masters', spec.masters), CONTROL_PLANE);
    const apiServers = spec.apiServers && this.build(this.servers('apiServers', spec.apiServers), CONTROL_PLANE);
    return {
      spec,
      masters: planOf(masters),
      apiServers: apiServers && planOf(apiServers),
      workers: this.workers(),
      reserved: reservedIdentities(masters.objects),
    };
  }

  workers(): GroupPlan[] {
    return keyed(this.spec.workers, 'workers').map(([options, key]) =>
      planOf(this.build(workerIdentity(this.spec, { options, key }), WORKER)),
    );
  }

  /**
   * Plans only the add-ons of one feature, for a construct that adds them later. `podRoles` are the roles that the
   * cluster already has.
   */
  addons(feature: Feature, podRoles: readonly PodRole[]): GroupPlan {
    const node = this.begin(this.servers('masters', this.spec.masters));
    node.aws.podRoles.push(...podRoles);
    feature(node);
    return planOf(node);
  }

  private servers(kind: NodeKind, machine: MachineSpec): NodeIdentity {
    return { kind, name: kind, spec: this.spec, machine };
  }

  private begin(identity: NodeIdentity): NodeBuilder {
    return new NodeBuilder(identity, this.choices, this.findings, this.local);
  }

  private build(identity: NodeIdentity, own: Steps): NodeBuilder {
    const node = this.begin(identity);
    for (const [name, step] of Object.entries({ ...FIRST, ...own, ...LAST })) {
      node.owner = name;
      step(node);
    }
    return node;
  }
}

function planOf(node: NodeBuilder): GroupPlan {
  return { ...node.toPlan(), group: node.group, spec: node.spec, machine: node.machine, aws: node.aws };
}

function workerIdentity(cluster: ClusterSpec, workers: OwnOptions): NodeIdentity {
  const { name, version, kubelet: { url, sha256 } = {} } = workers.options;
  // A group shares the cluster's download only if it has the cluster's version. A download of the group's own is for
  // the group's architecture.
  const shared = version.text === cluster.version.text ? cluster.artifacts.kubelet : undefined;
  const kubelet = sha256 ? { url, sha256, arm64: { url, sha256 } } : shared;
  const spec = { ...cluster, version, artifacts: { ...cluster.artifacts, kubelet } };
  return { kind: 'workers', name, spec, machine: workers.options, workers };
}
