import { masterSlots } from '../../protocol/conventions';
import { etcdClientUrl } from '../../protocol/members';
import type { Feature } from '../node-builder';

export const etcdClient: Feature = (node) => {
  const hosts = node.isMaster ? ['127.0.0.1'] : masterSlots(node.spec.masters.count).map((slot) => slot.address);
  const endpoints = hosts.map(etcdClientUrl);
  const authority = node.authority('etcd');
  const client = node.certificate('apiserver-etcd-client', {
    authority: 'etcd',
    commonName: 'kube-apiserver-etcd-client',
    usages: ['client'],
  });

  node.apiServer.flags.fix({
    'etcd-servers': endpoints.join(','),
    'etcd-cafile': authority,
    'etcd-certfile': client.certificate,
    'etcd-keyfile': client.key,
  });
  node.agent.etcd = { endpoints, authority, ...client };
};
