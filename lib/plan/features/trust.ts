import { text } from '../../protocol/content';
import { keyed } from '../../spec/findings';
import type { Feature } from '../node-builder';
import { readRoots } from '../pem';
import { StaticPod } from '../static-pod';

const FOLDER = '/etc/kubernetes/trust';

/** Makes every program of ours trust the user's CA certificates, in addition to those of its image or of the host. */
export const trust: Feature = (node) => {
  const files = keyed(node.spec.trustedCaFiles, 'trustedCaFiles');
  if (files.length === 0) return;

  const roots = files.map(([name, key]) => readRoots(node, name, key)).join('');
  const bundle = node.addFile(`${FOLDER}/ca-bundle.pem`, text(roots), { mode: '0644', key: ['trustedCaFiles'] });
  for (const program of node.programs) {
    program.env.SSL_CERT_DIR = `/etc/ssl/certs:${FOLDER}`;
    if (program instanceof StaticPod) program.mounts.push({ path: FOLDER, type: 'Directory' });
    // Most units run the agent, as their command or before it.
    else program.env.NODE_EXTRA_CA_CERTS = bundle;
  }
};
