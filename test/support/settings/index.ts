/**
 * Settings of each program, each with the finding that refuses it, if one does. The unit tests hold the checks to
 * these, and a long boot test holds the real programs to them too.
 */
import { API_SERVER_CONNECTIONS } from './api-server-connections';
import { API_SERVER_FILES } from './api-server-files';
import { API_SERVER_FLAGS } from './api-server-flags';
import { CONTROLLER_MANAGER, KUBE_PROXY, SCHEDULER } from './controllers';
import { ETCD } from './etcd';
import { KUBELET } from './kubelet';

export const CASES = Object.entries({
  etcd: ETCD,
  'kube-apiserver': [...API_SERVER_FLAGS, ...API_SERVER_FILES, ...API_SERVER_CONNECTIONS],
  'kube-controller-manager': CONTROLLER_MANAGER,
  'kube-scheduler': SCHEDULER,
  'kube-proxy': KUBE_PROXY,
  kubelet: KUBELET,
}).flatMap(([program, rows]) =>
  rows.map(([name, cluster, files, refusal]) => ({ program, name, cluster, files, refusal })),
);
