import { text } from '../../protocol/content';
import { readAsset } from '../../spec/assets';
import { mountFor } from '../mounts';
import type { Feature } from '../node-builder';

/** Keeps the pods' logs in files on the host, since kubelet keeps only a container's last two runs. */
export const logs: Feature = (node) => {
  const paths: string[] = [];
  // Only the images of Kubernetes's own components have /go-runner, and only they name their executable.
  for (const pod of node.pods.filter(({ definition }) => definition.executable)) {
    const path = pod.options?.logFile ?? `/var/log/kubernetes/${pod.name}/${pod.name}.log`;
    if (path === '-') continue;
    pod.wrapper.push('/go-runner', `-log-file=${path}`, '-also-stdout');
    pod.mounts.push(mountFor({ path, use: 'output' }));
    paths.push(JSON.stringify(path));
  }
  if (paths.length === 0) return;
  node.addFile('/etc/logrotate.d/kubeseed', text(`${paths.join('\n')}\n${readAsset('host/logrotate')}`), {
    mode: '0644',
  });
};
