import { X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import type { AgentConfig, ApiAccess } from '../../protocol/agent-config';
import { GROUP_BINDING, GROUP_LABEL, KUBELET_CLIENT, USER_BINDING } from '../../protocol/kubelet-client';
import { kubernetes } from '../api';
import { unless } from '../http';

const BINDINGS = '/apis/rbac.authorization.k8s.io/v1/clusterrolebindings';
/** Each API server keeps its address in this EndpointSlice while it runs. */
const API_SERVERS = '/apis/discovery.k8s.io/v1/namespaces/default/endpointslices/kubernetes';

interface EndpointSlice {
  readonly endpoints: { readonly addresses: string[] }[] | null;
}

interface Node {
  readonly status: {
    readonly addresses?: { readonly address: string }[];
    readonly conditions?: { readonly type: string; readonly status: string }[];
  };
}

/**
 * Version 0.1.0 binds the API server's kubelet client by its user name, which an IAM session can take. This keeps that
 * binding for as long as an API server depends on it, and no longer. It is a recurring job, because the restore of a
 * backup can bring the binding back.
 */
export async function keepUserBinding({ api, kubeletClientCertificate }: AgentConfig): Promise<void> {
  if (!kubeletClientCertificate) return;
  const path = `${BINDINGS}/${USER_BINDING.metadata.name}`;
  const isBound = await exists(api, path);

  if (!hasGroup(kubeletClientCertificate)) {
    // A rollback brings the old certificates back minutes before the first old master applies its binding.
    if (isBound) return;
    await kubernetes(api, BINDINGS, 'POST', USER_BINDING).catch(unless(409));
    console.log(`kubeseed: the binding ${USER_BINDING.metadata.name} is back, for a certificate without the group`);
  } else if (isBound && (await allUseGroup(api))) {
    await kubernetes(api, path, 'DELETE').catch(unless(404));
    console.log(`kubeseed: the binding ${USER_BINDING.metadata.name} is removed`);
  }
}

function hasGroup(certificate: string): boolean {
  return new X509Certificate(readFileSync(certificate)).subject.split('\n').includes(`O=${KUBELET_CLIENT.group}`);
}

/** Whether every running API server reaches kubelets through the group's binding. */
async function allUseGroup(api: ApiAccess): Promise<boolean> {
  if (!(await exists(api, `${BINDINGS}/${GROUP_BINDING.metadata.name}`))) return false;
  const running = await kubernetes<EndpointSlice>(api, API_SERVERS).catch(unless(404));
  const selector = encodeURIComponent(GROUP_LABEL);
  const { items } = await kubernetes<{ items: Node[] }>(api, `/api/v1/nodes?labelSelector=${selector}`);
  // A master's address outlives its instance, and so may the instance's Node.
  const labelled = items.filter(isReporting).flatMap(({ status }) => status.addresses ?? []);
  return (running?.endpoints ?? [])
    .flatMap(({ addresses }) => addresses)
    .every((server) => labelled.some(({ address }) => address === server));
}

function isReporting({ status }: Node): boolean {
  return status.conditions?.find(({ type }) => type === 'Ready')?.status !== 'Unknown';
}

function exists(api: ApiAccess, path: string): Promise<boolean> {
  return kubernetes(api, path).catch(unless(404)).then(Boolean);
}
