import { text } from '../../protocol/content';
import { PATHS } from '../../protocol/conventions';
import { readAsset } from '../../spec/assets';
import type { Feature } from '../node-builder';

/** A node that shuts down first leaves the load balancers, and goes on serving until they have stopped sending. */
export const drain: Feature = (node) => {
  node.apiServer.flags.suggest({
    // By then no new connection comes from the load balancer. This is for kube-proxy to drop the server's address.
    'shutdown-delay-duration': '2s',
    // Without it the server waits for its watches, which never end.
    'shutdown-watch-termination-grace-period': '2s',
  });
  node.addAgentService('drain', { atStop: true });
  node.start('kubeseed-drain.service');
  const dropIn = `${PATHS.units}/cri-containerd-.scope.d/50-kubeseed-drain.conf`;
  node.addFile(dropIn, text(readAsset('host/50-kubeseed-drain.conf')), { mode: '0644' });
};
