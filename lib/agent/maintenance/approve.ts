import { DescribeInstancesCommand, EC2Client } from '@aws-sdk/client-ec2';
import type { ApiAccess } from '../../protocol/agent-config';
import { WORKER_TAG } from '../../protocol/conventions';
import { kubernetes } from '../api';
import { clientSettings } from '../aws';
import { unless } from '../http';
import { type Evidence, isOursToJudge, objectionTo, type SigningRequest } from './signing-requests';

const REQUESTS = '/apis/certificates.k8s.io/v1/certificatesigningrequests';

/** Approves or denies kubelets' certificate requests. */
export async function judgePending(api: ApiAccess, clusterTag: string): Promise<void> {
  const { items } = await kubernetes<{ items: SigningRequest[] }>(api, `${REQUESTS}?resourceVersion=0`);
  const evidence: Evidence = {
    instance: (id) => describeInstance(id, clusterTag),
    isRegistered: (id) => isRegistered(api, id),
  };

  for (const request of items.filter(isOursToJudge)) {
    const objection = await objectionTo(request, evidence);
    const verdict = { type: objection ? 'Denied' : 'Approved', status: 'True', reason: 'Kubeseed', message: objection };
    // Every master judges every request. The resource version lets only the first verdict in.
    await kubernetes(api, `${REQUESTS}/${request.metadata.name}/approval`, 'PUT', {
      ...request,
      status: { conditions: [verdict] },
    }).then(
      () => console.log(`kubeseed: ${request.metadata.name} is ${objection ? `denied: ${objection}` : 'approved'}`),
      unless(409),
    );
  }
}

function isRegistered(api: ApiAccess, id: string): Promise<boolean> {
  return kubernetes(api, `/api/v1/nodes/${id}`).catch(unless(404)).then(Boolean);
}

async function describeInstance(instanceId: string, clusterTag: string): ReturnType<Evidence['instance']> {
  const Filters = [
    { Name: 'instance-id', Values: [instanceId] },
    { Name: 'instance-state-name', Values: ['running'] },
    { Name: 'tag-key', Values: [clusterTag] },
  ];
  const { Reservations } = await new EC2Client(clientSettings('ec2')).send(new DescribeInstancesCommand({ Filters }));
  const instance = Reservations?.[0]?.Instances?.[0];
  if (!instance) return undefined;

  const {
    PrivateIpAddress,
    PrivateDnsName,
    PublicIpAddress,
    PublicDnsName,
    NetworkInterfaces = [],
    Tags = [],
  } = instance;
  const secondary = NetworkInterfaces.flatMap(({ PrivateIpAddresses = [] }) =>
    PrivateIpAddresses.map((one) => one.PrivateIpAddress),
  );
  return {
    names: [instanceId, PrivateIpAddress, PrivateDnsName, PublicIpAddress, PublicDnsName, ...secondary].flatMap(
      (name) => name || [],
    ),
    isWorker: Tags.some(({ Key }) => Key === WORKER_TAG),
  };
}
