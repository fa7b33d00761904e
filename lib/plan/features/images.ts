import { documentOf } from '../../protocol/content';
import { isManifest } from '../../protocol/conventions';
import { selectStrings } from '../../spec/data';
import { parseImage } from '../../spec/image-reference';
import { blanked, isDeployTime, placeholder } from '../../spec/placeholders';
import { sha256 } from '../../store/digest';
import { sandboxImage } from '../components/containerd';
import type { Feature } from '../node-builder';

/** Archives of the images of every static pod, ours and the user's. It comes after all of them are rendered. */
export const images: Feature = (node) => {
  node.agent.images = [];
  if (!node.spec.artifacts.mirrorImages) return;

  const pods = node.files.filter(({ path }) => isManifest(path)).map(({ content }) => documentOf(content));
  const named = ['containers', 'initContainers'].flatMap((list) => selectStrings(pods, `*.spec.${list}.*.image`));
  const references = [sandboxImage(node), ...named].filter((one) => isDeployTime(one) || parseImage(one));

  node.agent.images = [...new Set(references)].map((reference, index, all) => {
    const archive = `/var/lib/kubeseed/images/${archiveName(reference, all.slice(0, index))}.tar`;
    node.addFile(archive, { kind: 'image', reference, architecture: node.machine.architecture });
    return { archive, image: placeholder('image', archive) };
  });
};

/** References that differ only in their CDK tokens are told apart by their order, since a token's number can move. */
function archiveName(reference: string, earlier: string[]): string {
  const known = blanked(reference);
  const name = `${known.replace(/.*\//, '').replace(/[^\w.-]/g, '_')}-${sha256(known).slice(0, 8)}`;
  const namesakes = earlier.filter((one) => blanked(one) === known).length;
  return namesakes > 0 ? `${name}-${namesakes}` : name;
}
