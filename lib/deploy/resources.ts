import type { RotationWish } from '../protocol/generations';
import {
  type AssignmentProperties,
  type AuthorityProperties,
  type IssuerProperties,
  type LaunchVersionProperties,
  type MachineImageProperties,
  type OriginProperties,
  type RecordProperties,
  RESOURCE_TYPES,
  type SeedProperties,
  type SubnetsProperties,
  type WaitCloserProperties,
} from '../protocol/resources';
import type { Assignment } from '../protocol/rollout';
import { PROTOCOL } from '../protocol/version';
import { folderOf, keys } from '../store/keys';
import { putJson } from '../store/store';
import { applyAddon, removeAddon } from './addons';
import { dropOrdersOfFailedUpgrade, openAddonOrders } from './addons/orders';
import { closeWaits } from './close-wait';
import { Credentials } from './credentials';
import { NEVER_CREATED, type Outcome, type Request } from './custom-resource';
import { guard } from './guards';
import { hold, letGo } from './holders';
import { guardInstanceType } from './instance-type';
import { publishIssuer, withdrawIssuer } from './issuer';
import { openKeyring } from './keyring';
import { firstVersionLike } from './launch-version';
import { pinMachineImage } from './machine-image';
import { Publisher } from './publisher';
import { restoreFrom } from './restore-from';
import { rotate } from './rotation';
import type { Services } from './services';
import { subnetsByZone } from './subnets';
import { admitWorkerRole, dismissWorkerRole } from './worker-roles';

export async function handle(request: Request, services: Services): Promise<Outcome> {
  if (request.RequestType === 'Delete') {
    if (request.ResourceType === RESOURCE_TYPES.addon) await removeAddon(request, services);
    // A failure to remove a worker's role has to show, since a role that stayed mapped would still be a node.
    else if (request.ResourceType === RESOURCE_TYPES.workerRole)
      await dismissWorkerRole(services.store, request.PhysicalResourceId ?? NEVER_CREATED);
    // A store that is already gone must not block a stack's deletion.
    else await remove(request, services).catch(console.warn);
    return { PhysicalResourceId: request.PhysicalResourceId ?? NEVER_CREATED };
  }
  const properties: unknown = request.ResourceProperties;

  switch (request.ResourceType) {
    case RESOURCE_TYPES.authority: {
      const { Name } = properties as AuthorityProperties;
      const certificates = await new Credentials(services.store).trustedAuthorities(Name);
      return { PhysicalResourceId: Name, Data: { CertificateData: Buffer.from(certificates).toString('base64') } };
    }
    case RESOURCE_TYPES.machineImage: {
      await guardInstanceType(request, services);
      const { imageId, rootDevice } = await pinMachineImage(properties as MachineImageProperties, services);
      return { PhysicalResourceId: imageId, Data: { RootDeviceName: rootDevice } };
    }
    case RESOURCE_TYPES.revision: {
      const publisher = await Publisher.of(properties as SeedProperties, services);
      const { digest, base } = await publisher.publishRevision();
      await publisher.publishSetsNewSince(request.PhysicalResourceId);
      await hold(services.store, digest, request);
      if (publisher.seed.kind === 'masters') {
        await dropOrdersOfFailedUpgrade(services.store, request.PhysicalResourceId);
        await openAddonOrders(services.store);
      }
      return { PhysicalResourceId: digest, Data: { Base: base } };
    }
    case RESOURCE_TYPES.addon:
      return { PhysicalResourceId: await applyAddon(request, services) };
    case RESOURCE_TYPES.issuer:
      await publishIssuer(properties as IssuerProperties, services);
      return { PhysicalResourceId: (properties as IssuerProperties).Folder };
    case RESOURCE_TYPES.launchVersion: {
      const Version = await firstVersionLike(properties as LaunchVersionProperties, services);
      return { PhysicalResourceId: 'launch-version', Data: { Version } };
    }
    case RESOURCE_TYPES.assignment: {
      const { Slot, Revision, Base, Group } = properties as AssignmentProperties;
      const assignment: Assignment = { protocol: PROTOCOL, revisions: { [Slot]: Revision } };
      await putJson(
        services.store,
        keys.assignment(folderOf({ kind: 'workers', group: Group }), `${Slot}-${Base}`),
        assignment,
      );
      return { PhysicalResourceId: 'assignment' };
    }
    case RESOURCE_TYPES.workerRole:
      return { PhysicalResourceId: await admitWorkerRole(services.store, request) };
    case RESOURCE_TYPES.subnets:
      return { PhysicalResourceId: 'subnets', Data: subnetsByZone(properties as SubnetsProperties) };
    case RESOURCE_TYPES.liveFiles: {
      const publisher = await Publisher.of(properties as SeedProperties, services);
      await publisher.publishLiveSets();
      return { PhysicalResourceId: 'live-files' };
    }
    case RESOURCE_TYPES.record:
      await putJson(services.store, keys.cluster, (properties as RecordProperties).Record);
      return { PhysicalResourceId: 'record' };
    case RESOURCE_TYPES.origin:
      await openOrders(properties as OriginProperties, services);
      return { PhysicalResourceId: 'origin' };
    case RESOURCE_TYPES.rotation:
      await rotate(request, services);
      return { PhysicalResourceId: 'rotation' };
    case RESOURCE_TYPES.waitCloser:
      await closeWaits(request.StackId, properties as WaitCloserProperties, services);
      return { PhysicalResourceId: 'wait-closer' };
    case RESOURCE_TYPES.unprotectOnRollback:
      return { PhysicalResourceId: 'second-try' };
    case RESOURCE_TYPES.shapeGuard:
    case RESOURCE_TYPES.rollGuard:
      await guard(request, services);
      return { PhysicalResourceId: 'guard' };
    default:
      throw new Error(`Unknown resource type ${request.ResourceType}`);
  }
}

/**
 * Creates the orders if they are missing, since a master cannot tell a missing object from one that it may not read.
 */
async function openOrders({ RestoreFrom, Rotation = '{}' }: OriginProperties, services: Services): Promise<void> {
  const wish = JSON.parse(Rotation) as RotationWish;
  if (RestoreFrom) await restoreFrom(RestoreFrom, services, wish);
  await openKeyring(services.store, wish);
  for (const key of [keys.backupOrder, keys.restoreOrder]) await services.store.create(key, Buffer.from('null'));
}

async function remove(request: Request, services: Services): Promise<void> {
  const { store, fleet } = services;
  const { ResourceType, PhysicalResourceId = NEVER_CREATED, StackId } = request;
  if (ResourceType === RESOURCE_TYPES.revision && PhysicalResourceId !== NEVER_CREATED)
    await letGo(store, PhysicalResourceId, request);
  if (ResourceType === RESOURCE_TYPES.issuer)
    await withdrawIssuer(request.ResourceProperties as unknown as IssuerProperties, services);
  // Only a first creation's rollback has this status.
  if (
    ResourceType === RESOURCE_TYPES.unprotectOnRollback &&
    (await fleet.stackStatus(StackId)) === 'ROLLBACK_IN_PROGRESS'
  )
    await fleet.allowDeletion(StackId);
}
