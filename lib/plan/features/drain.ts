import { text } from '../../protocol/content';
import { PATHS } from '../../protocol/conventions';
import { readAsset } from '../../spec/assets';
import type { Feature } from '../node-builder';

/** A node that shuts down fails no request: its API server fails `/readyz` while it is still serving. */
export const drain: Feature = (node) => {
  node.apiServer.flags.suggest({
    // It outlasts the two health checks, five seconds apart, that the load balancer needs to notice.
    'shutdown-delay-duration': '15s',
    // Without it the server waits for its watches, which never end.
    'shutdown-watch-termination-grace-period': '2s',
  });
  node.addAgentService('drain', { atStop: true });
  node.start('kubeseed-drain.service');
  const dropIn = `${PATHS.units}/cri-containerd-.scope.d/50-kubeseed-drain.conf`;
  node.addFile(dropIn, text(readAsset('host/50-kubeseed-drain.conf')), { mode: '0644' });
};
