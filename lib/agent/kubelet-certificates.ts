import { DescribeInstancesCommand, EC2Client } from '@aws-sdk/client-ec2';
import { readRequest } from '../pki/requests';
import type { ClientFiles } from '../plan/agent-config';
import { LOCAL_API } from '../plan/conventions';
import { clientSettings } from './aws';
import { call, mutualTls } from './http';

const REQUESTS = `${LOCAL_API}/apis/certificates.k8s.io/v1/certificatesigningrequests`;

export interface SigningRequest {
  readonly metadata: { readonly name: string };
  readonly spec: { readonly username: string; readonly groups?: string[]; readonly request: string };
  readonly status?: { readonly conditions?: object[] };
}

/** Nothing in Kubernetes approves kubelets' serving certificates, and its signer does not look at their names. */
export async function approveServingRequests(admin: ClientFiles, tag: string): Promise<void> {
  const tls = mutualTls(admin);
  const list = await call(`${REQUESTS}?fieldSelector=spec.signerName=kubernetes.io/kubelet-serving`, tls);
  const pending = (JSON.parse(list) as { items: SigningRequest[] }).items.filter(
    (one) => !one.status?.conditions?.length,
  );

  for (const request of pending) {
    const objection = await objectionTo(request, (id) => namesOfInstance(id, tag));
    if (objection) {
      console.log(`kubeseed: ${request.metadata.name} is not approved: ${objection}`);
      continue;
    }
    const conditions = [{ type: 'Approved', status: 'True', reason: 'KubeseedVerifiedInstance' }];
    await call(
      `${REQUESTS}/${request.metadata.name}/approval`,
      { ...tls, method: 'PUT' },
      { ...request, status: { conditions } },
    );
  }
}

/** Why a request must not be approved, or undefined if it only asks for the names of its own instance. */
export async function objectionTo(
  { spec }: SigningRequest,
  namesOf: (instanceId: string) => Promise<string[]>,
): Promise<string | undefined> {
  const instanceId = /^system:node:(i-[0-9a-f]+)$/.exec(spec.username)?.[1];
  if (!instanceId || !spec.groups?.includes('system:nodes')) return `${spec.username} is not a node`;

  const asked = readRequest(Buffer.from(spec.request, 'base64').toString());
  if (asked?.commonName !== spec.username) return `it is not in the name of ${spec.username}`;
  const own = await namesOf(instanceId);
  if (own.length === 0) return `${instanceId} is not a running instance of this cluster`;
  const foreign = asked.names.filter((name) => !own.includes(name));
  return foreign.length > 0 ? `${foreign.join(', ')} does not belong to ${instanceId}` : undefined;
}

async function namesOfInstance(instanceId: string, tag: string): Promise<string[]> {
  const Filters = [
    { Name: 'instance-id', Values: [instanceId] },
    { Name: 'instance-state-name', Values: ['running'] },
    { Name: 'tag-key', Values: [tag] },
  ];
  const { Reservations = [] } = await new EC2Client(clientSettings('ec2')).send(
    new DescribeInstancesCommand({ Filters }),
  );
  return Reservations.flatMap(({ Instances = [] }) => Instances)
    .flatMap((instance) => [
      instanceId,
      instance.PrivateIpAddress,
      instance.PrivateDnsName,
      instance.PublicIpAddress,
      instance.PublicDnsName,
      ...(instance.NetworkInterfaces ?? []).flatMap(({ PrivateIpAddresses = [] }) =>
        PrivateIpAddresses.map((one) => one.PrivateIpAddress),
      ),
    ])
    .filter((name): name is string => Boolean(name));
}
