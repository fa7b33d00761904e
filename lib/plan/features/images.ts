import { selectStrings } from '../../spec/data';
import { parseImage } from '../../spec/image-reference';
import { isDeployTime, placeholder } from '../../spec/placeholders';
import { sha256 } from '../../store/digest';
import { sandboxImage } from '../components/containerd';
import { documentOf } from '../content';
import { isManifest } from '../conventions';
import type { Feature } from '../node-builder';

/** Archives of the images of every static pod, ours and the user's. It comes after all of them are rendered. */
export const images: Feature = (node) => {
  node.agent.images = [];
  if (!node.spec.artifacts.mirrorImages) return;

  const pods = node.files.filter(({ path }) => isManifest(path)).map(({ content }) => documentOf(content));
  const named = ['containers', 'initContainers'].flatMap((list) => selectStrings(pods, `*.spec.${list}.*.image`));
  const references = [sandboxImage(node), ...named].filter((one) => isDeployTime(one) || parseImage(one));

  node.agent.images = [...new Set(references)].map((reference) => {
    const label = reference.replace(/.*\//, '').replace(/<.*?>|[^\w.-]/g, '_');
    const archive = `/var/lib/kubeseed/images/${label}-${sha256(reference).slice(0, 8)}.tar`;
    node.addFile(archive, { kind: 'image', reference, architecture: node.machine.architecture });
    return { archive, image: placeholder('image', archive) };
  });
};
