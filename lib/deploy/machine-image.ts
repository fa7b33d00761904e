import type { MachineImageProperties } from '../protocol/resources';
import { remember, type Services } from './services';

/** Resolves an image once. Resolving a parameter at every deploy would roll the nodes whenever it moved on. */
export async function pinMachineImage({ Image, Architecture }: MachineImageProperties, { store, sources }: Services) {
  const image = await remember(store, ['machine-image', Image], async () => {
    const imageId = Image.startsWith('/') ? await sources.parameter(Image) : Image;
    return { imageId, ...(await sources.machineImage(imageId)) };
  });
  if (image.architecture !== Architecture) {
    throw new Error(`${image.imageId} is for ${image.architecture}, but the instance type is ${Architecture}.`);
  }
  return image;
}
