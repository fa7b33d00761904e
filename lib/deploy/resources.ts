import {
  type AssignmentProperties,
  type AuthorityProperties,
  type LaunchVersionProperties,
  type MachineImageProperties,
  type OriginProperties,
  type RecordProperties,
  RESOURCE_TYPES,
  type SeedProperties,
  type WaitCloserProperties,
} from '../protocol/resources';
import type { Assignment } from '../protocol/rollout';
import { PROTOCOL } from '../protocol/version';
import { readSeed } from '../protocol/written-seed';
import { sha256 } from '../store/digest';
import { keys } from '../store/keys';
import { putJson } from '../store/store';
import { closeWait } from './close-wait';
import { Credentials } from './credentials';
import { NEVER_CREATED, type Outcome, type Request } from './custom-resource';
import { guard } from './guards';
import { guardInstanceType } from './instance-type';
import { firstVersionLike } from './launch-version';
import { pinMachineImage } from './machine-image';
import { Publisher } from './publisher';
import { restoreFrom } from './restore-from';
import type { Services } from './services';

export async function handle(request: Request, services: Services): Promise<Outcome> {
  if (request.RequestType === 'Delete') {
    // A store that is already gone must not block a stack's deletion.
    await remove(request, services).catch(console.warn);
    return { PhysicalResourceId: request.PhysicalResourceId ?? NEVER_CREATED };
  }
  const properties: unknown = request.ResourceProperties;

  switch (request.ResourceType) {
    case RESOURCE_TYPES.authority: {
      const { Name } = properties as AuthorityProperties;
      const { certificate } = await new Credentials(services.store).authority(Name);
      return { PhysicalResourceId: Name, Data: { CertificateData: Buffer.from(certificate).toString('base64') } };
    }
    case RESOURCE_TYPES.machineImage: {
      await guardInstanceType(request, services);
      const { imageId, rootDevice } = await pinMachineImage(properties as MachineImageProperties, services);
      return { PhysicalResourceId: imageId, Data: { RootDeviceName: rootDevice } };
    }
    case RESOURCE_TYPES.revision: {
      const publisher = await publisherFor(properties as SeedProperties, services);
      const { digest, base } = await publisher.publishRevision();
      await publisher.publishSetsNewSince(request.PhysicalResourceId);
      await services.store.put(holderKey(digest, request), Buffer.from(request.LogicalResourceId));
      return { PhysicalResourceId: digest, Data: { Base: base } };
    }
    case RESOURCE_TYPES.launchVersion: {
      const Version = await firstVersionLike(properties as LaunchVersionProperties, services);
      return { PhysicalResourceId: 'launch-version', Data: { Version } };
    }
    case RESOURCE_TYPES.assignment: {
      const { Slot, Revision, Base } = properties as AssignmentProperties;
      const assignment: Assignment = { protocol: PROTOCOL, revisions: { [Slot]: Revision } };
      await putJson(services.store, keys.assignment('workers', `${Slot}-${Base}`), assignment);
      return { PhysicalResourceId: 'assignment' };
    }
    case RESOURCE_TYPES.liveFiles: {
      const publisher = await publisherFor(properties as SeedProperties, services);
      await publisher.publishLiveSets();
      return { PhysicalResourceId: 'live-files' };
    }
    case RESOURCE_TYPES.record:
      await putJson(services.store, keys.cluster, (properties as RecordProperties).Record);
      return { PhysicalResourceId: 'record' };
    case RESOURCE_TYPES.origin:
      await openOrders(properties as OriginProperties, services);
      return { PhysicalResourceId: 'origin' };
    case RESOURCE_TYPES.waitCloser:
      await closeWait(request.StackId, properties as WaitCloserProperties, services);
      return { PhysicalResourceId: 'wait-closer' };
    case RESOURCE_TYPES.secondTry:
      return { PhysicalResourceId: 'second-try' };
    case RESOURCE_TYPES.shapeGuard:
    case RESOURCE_TYPES.rollGuard:
      await guard(request, services);
      return { PhysicalResourceId: 'guard' };
    default:
      throw new Error(`Unknown resource type ${request.ResourceType}`);
  }
}

async function publisherFor({ Seed: uri, ...properties }: SeedProperties, services: Services): Promise<Publisher> {
  const chunks = await (await services.sources.s3Object(uri)).toArray();
  return new Publisher(readSeed(Buffer.concat(chunks as Buffer[]).toString()), properties, services);
}

/** The orders have to exist, since a master cannot tell a missing object from one that it may not read. */
async function openOrders({ RestoreFrom }: OriginProperties, services: Services): Promise<void> {
  if (RestoreFrom) await restoreFrom(RestoreFrom, services);
  for (const key of [keys.backupOrder, keys.restoreOrder]) await services.store.create(key, Buffer.from('null'));
}

async function remove(request: Request, { store, fleet }: Services): Promise<void> {
  const { ResourceType, PhysicalResourceId = NEVER_CREATED, StackId } = request;
  if (ResourceType === RESOURCE_TYPES.revision && PhysicalResourceId !== NEVER_CREATED) {
    await store.put(keys.retired(PhysicalResourceId), Buffer.from(new Date().toISOString()));
    await store.delete(holderKey(PhysicalResourceId, request));
  }
  // Only a first creation's rollback has this status.
  if (ResourceType === RESOURCE_TYPES.secondTry && (await fleet.stackStatus(StackId)) === 'ROLLBACK_IN_PROGRESS')
    await fleet.allowDeletion(StackId);
}

/** Two resources can have one revision, as when a construct is renamed. */
function holderKey(digest: string, { StackId, LogicalResourceId }: Request): string {
  return keys.holder(digest, sha256(`${StackId} ${LogicalResourceId}`));
}
