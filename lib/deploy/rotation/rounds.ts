/** How the keyring moves on, as pure functions. It never moves back: a key that has signed or written stays known. */
import type { RotationWish } from '../../protocol/generations';
import {
  awaitsDrop,
  KEY_NAMES,
  type KeyName,
  type Keyring,
  type KeyState,
  mapKeys,
  newestOf,
  type RotationStep,
  type Round,
  STEPS,
} from '../../protocol/keyring';

/** The steps that follow by themselves once a `generation` is raised. */
const COURSES: Record<KeyName, RotationStep[]> = {
  clusterCa: ['trust', 'sign', 'convert'],
  serviceAccountKey: ['trust', 'sign', 'convert'],
  encryptionKey: ['trust', 'sign', 'convert'],
  // All that these authorities have signed is in the live sets, and so is new after `sign`.
  etcdCa: ['trust', 'sign', 'drop'],
  frontProxyCa: ['trust', 'sign', 'drop'],
};

/** The keys whose old generation the wish asks to drop now. */
export function requestedDrops(keyring: Keyring, wish: RotationWish): KeyName[] {
  return KEY_NAMES.filter((name) => awaitsDrop(keyring, name) && dueStep(keyring, wish, name) === 'drop');
}

function dueStep(keyring: Keyring, wish: RotationWish, name: KeyName): RotationStep | undefined {
  const [{ next, asked }, wanted] = [keyring.keys[name], wish[name]];
  if (next || !wanted) return next;
  if (wanted.generation > asked) return 'trust';
  // After a failed deploy, the options may be back at the generation before, and its `dropOld` is not for this one.
  return wanted.dropOld && wanted.generation === asked && awaitsDrop(keyring, name) ? 'drop' : undefined;
}

/** Keys that have the same step due take it together, which saves restarts. Undefined if nothing is due. */
export function beginRound(keyring: Keyring, wish: RotationWish): Keyring | undefined {
  const dueFor = (step: RotationStep) => KEY_NAMES.filter((name) => dueStep(keyring, wish, name) === step);
  const step = STEPS.find((one) => dueFor(one).length > 0);
  if (!step) return undefined;
  const keys = dueFor(step);
  const stateOf = (name: KeyName) => (keys.includes(name) ? entering(step, keyring.keys[name]) : keyring.keys[name]);
  return { ...keyring, keys: mapKeys(stateOf), round: { step, keys, done: [] } };
}

function entering(step: RotationStep, state: KeyState): KeyState {
  const changes: Record<RotationStep, Partial<KeyState>> = {
    trust: { asked: state.asked + 1, trusted: [newestOf(state) + 1, ...state.trusted] },
    sign: { signer: newestOf(state) },
    convert: {},
    drop: { trusted: [state.signer] },
  };
  return { ...state, ...changes[step], next: step };
}

export function endRound(keyring: Keyring, { step, keys }: Round, now: number): Keyring {
  const stateOf = (name: KeyName): KeyState => {
    const state = keyring.keys[name];
    if (!keys.includes(name)) return state;
    const next = COURSES[name].find((one) => STEPS.indexOf(one) > STEPS.indexOf(step));
    return { ...state, next, since: step === 'sign' ? now : state.since };
  };
  return { ...keyring, keys: mapKeys(stateOf), round: undefined };
}
