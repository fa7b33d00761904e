/**
 * An add-on as a CloudFormation resource. Its physical ID is the digest of its revision, so after a change
 * CloudFormation deletes the old revision, and only once the whole deploy has succeeded. That is when objects are pruned.
 */
import { setTimeout as sleep } from 'node:timers/promises';
import { timeLeft } from '../../aws/retry';
import type { AddonOrder, Holder } from '../../protocol/addons';
import type { AddonProperties } from '../../protocol/resources';
import { keys } from '../../store/keys';
import { ADDON_STATUS, readReport } from '../../store/reports';
import type { Store } from '../../store/store';
import { NEVER_CREATED, type Request } from '../custom-resource';
import { hold, holderOf, letGo } from '../holders';
import { Publisher } from '../publisher';
import type { Services } from '../services';
import { changeHolders } from './orders';

const POLL_MS = 1000;
/**
 * A rollback waits only this long for a master to take its order. It may have put masters back that are down, or that
 * are of a release without add-on resources.
 */
const PICKED_UP_IN_ROLLBACK_MS = 30_000;
/** The time that is kept back for undoing a failed change. */
const UNDO_MS = 90_000;

/** Gives back the revision's digest. */
export async function applyAddon(request: Request, services: Services): Promise<string> {
  const { store, fleet } = services;
  const { Name, PatienceSeconds, ...properties } = request.ResourceProperties as unknown as AddonProperties;
  const publisher = await Publisher.of({ ...properties, Slot: Name }, services);
  const { digest } = await publisher.publishRevision();
  await hold(store, digest, request);

  const isUndo = (await fleet.stackStatus(request.StackId)).includes('ROLLBACK');
  const own: Holder = { resource: holderOf(request), revision: digest };
  // Any other revision of this resource is left from a call that died.
  const stays = ({ resource, revision }: Holder) =>
    resource !== own.resource || (revision === request.PhysicalResourceId && revision !== digest);
  const order = await changeHolders(store, Name, isUndo, (holders) => [...holders.filter(stays), own]);
  const failure = await failureOf(store, Name, order, Math.min(Number(PatienceSeconds) * 1000, timeLeft() - UNDO_MS));
  // A rollback never fails here, since that would leave the stack stuck. The masters report the failure all the same.
  if (!failure || isUndo) return digest;

  if (digest !== request.PhysicalResourceId) await withdraw(store, request, digest, true, UNDO_MS);
  throw new Error(`The add-on ${Name} was not applied: ${failure}`);
}

export async function removeAddon(request: Request, { store, fleet }: Services): Promise<void> {
  const { Name, PatienceSeconds, GoesWithCluster } = request.ResourceProperties as unknown as AddonProperties;
  const digest = request.PhysicalResourceId ?? NEVER_CREATED;
  const status = await fleet.stackStatus(request.StackId);
  if (GoesWithCluster === 'true' && /^(DELETE|ROLLBACK)_/.test(status)) return;

  const isUndo = status.includes('ROLLBACK') || digest === NEVER_CREATED;
  const failure = await withdraw(store, request, digest, isUndo, Number(PatienceSeconds) * 1000);
  if (failure && !isUndo) throw new Error(`What has left the add-on ${Name} is not deleted yet: ${failure}`);
}

async function withdraw(store: Store, request: Request, digest: string, isUndo: boolean, patienceMs: number) {
  const { Name } = request.ResourceProperties as unknown as AddonProperties;
  const goes = ({ resource, revision }: Holder) =>
    resource === holderOf(request) && (revision === digest || digest === NEVER_CREATED);
  const order = await changeHolders(store, Name, isUndo, (holders) =>
    digest === NEVER_CREATED && !holders.some(goes) ? holders : holders.filter((one) => !goes(one)),
  );
  if (digest !== NEVER_CREATED) await letGo(store, digest, request);
  return failureOf(store, Name, order, Math.min(patienceMs, timeLeft() - 2 * POLL_MS));
}

/** Waits for the masters to carry an order out. Undefined if they have. */
async function failureOf(store: Store, name: string, order: AddonOrder | undefined, patienceMs: number) {
  if (!order) return undefined;
  for (const begun = Date.now(); ; await sleep(POLL_MS)) {
    const found = await readReport(store, keys.addonStatus(name), ADDON_STATUS);
    const status = found?.order === order.id ? found : undefined;
    if (status?.state === 'failed') return status.detail ?? 'it failed';
    if (status && status.state !== 'applying') return undefined;

    const waited = Date.now() - begun;
    if (status && waited > patienceMs) return status.detail ?? 'the masters have not finished it in time';
    if (!status && waited > (order.isUndo ? PICKED_UP_IN_ROLLBACK_MS : patienceMs))
      return 'no master has taken it up. See kubeseed status, and the journal of kubeseed-maintenance';
  }
}
