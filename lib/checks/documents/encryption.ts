import { type Mapping, selectStrings } from '../../spec/data';
import type { Key } from '../../spec/findings';
import { isDeployTime } from '../../spec/placeholders';
import { isDuration } from '../notations';
import { textAt } from '../pod-view';
import { decodeBase64 } from '../shapes';
import { type DocumentKind, type Judge } from './judge';

const KEY_BYTES = { aescbc: [16, 24, 32], aesgcm: [16, 24, 32], secretbox: [32] };
const PROVIDERS = [...Object.keys(KEY_BYTES), 'identity', 'kms'];
/** These resources are never stored, or are stored under another name. */
const NOT_STORED = /^(events\.events\.k8s\.io|serviceipallocations|servicenodeportallocations|apiserveripinfo)$/;

export const encryption: DocumentKind = {
  kind: 'EncryptionConfiguration',
  apiVersions: ['apiserver.config.k8s.io/v1'],

  rules(configuration, judge) {
    judge.require(configuration, [], 'resources');
    const earlier: string[] = [];
    judge.each(configuration, 'resources.*', (entry, at) => {
      const names = selectStrings(entry, 'resources.*');
      judge.require(entry, at, 'resources', 'providers');
      judge.unique(entry, 'resources.*', at);
      judgeResources(names, earlier, at, judge);
      earlier.push(...names);
    });

    const kmsNames = new Set<unknown>();
    judge.each(configuration, 'resources.*.providers.*', (provider, at) => {
      if (PROVIDERS.filter((name) => provider[name] != null).length !== 1) {
        judge.invalid(`needs exactly one of ${PROVIDERS.join(', ')}; identity is written as "identity: {}"`, at);
      }
      for (const [name, sizes] of Object.entries(KEY_BYTES)) {
        judge.each(provider, name, (settings, where) => judge.require(settings, where, 'keys'), at);
        judge.each(provider, `${name}.keys.*`, (key, where) => judgeKey(key, sizes, where, judge), at);
      }
      judge.each(provider, 'kms', (kms, where) => judgeKms(kms, kmsNames, where, judge), at);
    });
  },
};

function judgeResources(names: string[], earlier: string[], at: Key, judge: Judge): void {
  const groupOf = (name: string) => name.replace(/^[^.]*\.?/, '');
  const covers = (wide: string, name: string) =>
    wide === '*.*' || (wide.startsWith('*.') && groupOf(wide) === groupOf(name));
  if (names.some((name) => name === '*' || /[A-Z]|\.extensions$|^[^*].*\.\*$/.test(name))) {
    judge.invalid('has a resource that is not written as "secrets", "deployments.apps", "*." or "*.*". Correct it', at);
  } else if (names.some((name) => NOT_STORED.test(name))) {
    judge.invalid('has a resource that is not stored under that name. Events are written as "events"', at);
  } else if (names.some((name) => earlier.some((wide) => covers(wide, name)))) {
    judge.invalid('has a resource that a wildcard further up covers already. Move this entry above it', at);
  } else if (names.some((name, index) => names.some((wide, other) => other !== index && covers(wide, name)))) {
    judge.invalid('lists a resource beside a wildcard that covers it. Give it an entry of its own, further up', at);
  }
}

function judgeKey(key: Mapping, sizes: number[], at: Key, judge: Judge): void {
  judge.require(key, at, 'name', 'secret');
  const secret = textAt(key, 'secret');
  if (!secret || isDeployTime(secret)) return;
  const bytes = decodeBase64(secret)?.length;
  const fault =
    bytes === undefined ? 'is not base64' : !sizes.includes(bytes) && `has ${bytes} bytes, not ${sizes.join(' or ')}`;
  if (fault) judge.invalid(`${fault}. Make one with: head -c 32 /dev/urandom | base64`, [...at, 'secret']);
}

function judgeKms(kms: Mapping, names: Set<unknown>, at: Key, judge: Judge): void {
  judge.require(kms, at, 'name', 'endpoint');
  const allowsV1 = judge.flags.some(({ name, value }) => name === 'feature-gates' && /\bKMSv1=true/i.test(value));
  const [timeout, isV2] = [textAt(kms, 'timeout'), kms.apiVersion === 'v2'];
  const faults = [
    !isV2 &&
      !(allowsV1 && (kms.apiVersion ?? 'v1') === 'v1') &&
      'needs apiVersion: v2; v1 is off unless the KMSv1 feature gate is set',
    !/^(unix:|$)/i.test(textAt(kms, 'endpoint')) && 'needs an endpoint that starts with unix://',
    timeout && !(isDuration(timeout) && /^[^-]*[1-9]/.test(timeout)) && 'needs a timeout such as 3s',
    isV2 && kms.cachesize != null && 'has cachesize, which v2 does not take. Remove it',
    isV2 && (names.has(kms.name) || textAt(kms, 'name').includes(':')) && 'needs a name of its own, without a colon',
  ];
  for (const fault of faults) if (fault) judge.invalid(fault, at);
  names.add(kms.name);
}
