import { parseImage } from '../spec/image-reference';

/** The name under which the deploy mirrors an image, and containerd lists it. */
export function imageName(reference: string): string {
  return parseImage(reference)?.name ?? reference;
}
