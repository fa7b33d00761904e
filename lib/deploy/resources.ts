import type { Seed } from '../plan/model';
import {
  type AuthorityProperties,
  type MachineImageProperties,
  RESOURCE_TYPES,
  type SeedProperties,
} from '../plan/resources';
import { keys } from '../store/keys';
import { Credentials } from './credentials';
import { NEVER_CREATED, type Outcome, type Request } from './custom-resource';
import { pinMachineImage } from './machine-image';
import { Publisher } from './publisher';
import type { Services } from './services';
import { guard } from './guards';

export async function handle(request: Request, services: Services): Promise<Outcome> {
  if (request.RequestType === 'Delete') return retire(request, services);
  const properties: unknown = request.ResourceProperties;

  switch (request.ResourceType) {
    case RESOURCE_TYPES.authority: {
      const { Name } = properties as AuthorityProperties;
      const { certificate } = await new Credentials(services.store).authority(Name);
      return { PhysicalResourceId: Name, Data: { CertificateData: Buffer.from(certificate).toString('base64') } };
    }
    case RESOURCE_TYPES.machineImage: {
      const { imageId, rootDevice } = await pinMachineImage(properties as MachineImageProperties, services);
      return { PhysicalResourceId: imageId, Data: { RootDeviceName: rootDevice } };
    }
    case RESOURCE_TYPES.revision: {
      const publisher = await publisherFor(properties as SeedProperties, services);
      return { PhysicalResourceId: await publisher.publishRevision() };
    }
    case RESOURCE_TYPES.liveFiles: {
      const publisher = await publisherFor(properties as SeedProperties, services);
      await publisher.publishLiveSets();
      return { PhysicalResourceId: 'live-files' };
    }
    case RESOURCE_TYPES.shapeGuard:
    case RESOURCE_TYPES.rollGuard:
      await guard(request, services);
      return { PhysicalResourceId: 'guard' };
    default:
      throw new Error(`Unknown resource type ${request.ResourceType}`);
  }
}

async function publisherFor({ Seed: uri, Slot, Values }: SeedProperties, services: Services): Promise<Publisher> {
  const chunks = await (await services.sources.s3Object(uri)).toArray();
  return new Publisher(JSON.parse(Buffer.concat(chunks as Buffer[]).toString()) as Seed, Slot, Values, services);
}

/** Nothing is ever removed: a rollback, or a node that is still running, may need it. */
async function retire({ ResourceType, PhysicalResourceId = NEVER_CREATED }: Request, { store }: Services) {
  if (ResourceType === RESOURCE_TYPES.revision && PhysicalResourceId !== NEVER_CREATED) {
    // The mark is only a hint, and a store that is already gone must not block a stack's deletion.
    await store.put(keys.retired(PhysicalResourceId), Buffer.from(new Date().toISOString())).catch(console.warn);
  }
  return { PhysicalResourceId };
}
