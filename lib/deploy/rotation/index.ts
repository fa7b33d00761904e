/**
 * Rotates keys while CloudFormation waits. All state is in the keyring, so a call can end anywhere: the stack has a
 * chain of these resources, each of which goes on where the one before ran out of time, and so does the next deploy.
 */
import { setTimeout as sleep } from 'node:timers/promises';
import { timeLeft } from '../../aws/retry';
import type { RotationWish } from '../../protocol/generations';
import type { Keyring, Round } from '../../protocol/keyring';
import type { RotationProperties } from '../../protocol/resources';
import { TURN_REPORT } from '../../protocol/rotation-reports';
import { takeBackup } from '../../store/backups';
import { keys } from '../../store/keys';
import { readReport } from '../../store/reports';
import type { Request } from '../custom-resource';
import { publishIssuer } from '../issuer';
import { readKeyring, saveKeyring } from '../keyring';
import { Publisher } from '../publisher';
import type { Services } from '../services';
import { expectDroppable } from './drop-guard';
import { beginRound, endRound, requestedDrops } from './rounds';
import { nextMove, type Sight } from './turns';

const PAUSE_MS = 1000;
const BACKUP_SECONDS = 360;
/**
 * A call with less time left leaves the rest to the next resource. The issuer's old documents stay in caches for five
 * minutes.
 */
const MARGIN_MS = 7 * 60_000;
const WAY_OUT = 'The cluster works as it is, and the next deploy goes on from here.';

export async function rotate(request: Request, services: Services): Promise<void> {
  const { store, fleet } = services;
  const properties = request.ResourceProperties as unknown as RotationProperties;
  const rotation = new Rotation(properties, services);
  // A rollback leaves the keys as they are: the cluster works at every step, and a new key may have written data.
  const isCalledOff = async () => (await fleet.stackStatus(request.StackId)).includes('ROLLBACK');

  let keyring = await readKeyring(store);
  if ((await isCalledOff()) || !rotation.isDue(keyring)) return;
  // A new deploy starts the patience anew, and has the masters look again at what needs the old keys.
  if (properties.Part === '0') await saveKeyring(store, keyring, keyring);

  while (!(await isCalledOff())) {
    keyring = await readKeyring(store);
    if (!rotation.isDue(keyring)) return;
    if (timeLeft() < MARGIN_MS) {
      if (properties.IsLast === 'true') throw new Error(`The rotation has run out of time. ${WAY_OUT}`);
      return;
    }
    const next = await rotation.advance(keyring);
    await (next ? saveKeyring(store, keyring, next) : sleep(PAUSE_MS));
  }
}

class Rotation {
  private readonly wish: RotationWish;

  constructor(
    private readonly properties: RotationProperties,
    private readonly services: Services,
  ) {
    this.wish = JSON.parse(properties.Rotation) as RotationWish;
  }

  isDue(keyring: Keyring): boolean {
    return Boolean(keyring.round ?? beginRound(keyring, this.wish));
  }

  /** Does the next thing, and gives back the keyring that records it. Undefined while there is only waiting to do. */
  async advance(keyring: Keyring): Promise<Keyring | undefined> {
    const [{ round }, { store }] = [keyring, this.services];
    if (!round) {
      await expectDroppable(store, keyring, requestedDrops(keyring, this.wish));
      return beginRound(keyring, this.wish);
    }
    if (!round.isPublished) {
      console.log(`The rotation of ${round.keys.join(', ')} takes the step ${round.step}`);
      await this.publish(round);
      return { ...keyring, round: { ...round, isPublished: true } };
    }

    const move = nextMove(round, await this.look(round), keyring.serial + 1);
    const stopped = (reason: string) =>
      new Error(`The step ${round.step} of rotating ${round.keys.join(', ')} has stopped at ${reason}. ${WAY_OUT}`);
    switch (move.type) {
      case 'go-on':
        return { ...keyring, round: move.round };
      case 'wait':
        if (move.isWorking || Date.now() - keyring.changed < Number(this.properties.PatienceSeconds) * 1000) return;
        throw stopped(move.reason);
      case 'fail':
        await saveKeyring(store, keyring, { ...keyring, round: move.round });
        throw stopped(move.reason);
      case 'end':
        // A backup is taken, so that the newest one holds nothing under the old key.
        if (round.step === 'convert' && round.keys.includes('encryptionKey'))
          await takeBackup(store, 'roll', BACKUP_SECONDS);
        return endRound(keyring, round, Date.now());
    }
  }

  /** Any node may take these files from now on, with or without its turn, since all have taken the step before. */
  private async publish({ keys: names }: Round): Promise<void> {
    const { Servers, Issuer } = this.properties;
    if (Issuer && names.includes('serviceAccountKey')) await publishIssuer(Issuer, this.services);
    for (const { Seed } of Servers) await (await Publisher.of(Seed, this.services)).publishKeys();
  }

  private async look({ turn }: Round): Promise<Sight> {
    const [{ Servers }, { store, fleet }] = [this.properties, this.services];
    const instances = await fleet.instancesOf(Servers.map(({ Group }) => Group));
    const groups = Servers.map(({ Kind, Group, Seed }) => ({ kind: Kind, slot: Seed.Slot, ids: instances.get(Group) }));
    return {
      servers: groups.flatMap(({ ids = [], ...group }) => ids.map((instance) => ({ ...group, instance }))),
      emptySlots: groups.filter(({ kind, ids }) => kind === 'masters' && !ids?.length).map(({ slot }) => slot),
      report: turn && (await readReport(store, keys.turnReport(turn.kind, turn.instance), TURN_REPORT)),
    };
  }
}
