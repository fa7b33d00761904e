/** Which changes of the EncryptionConfiguration keep every object in etcd readable. */
import { type Mapping, selectMappings, selectStrings } from '../spec/data';
import { isDeployTime } from '../spec/placeholders';

/** One form in which an object can lie in etcd: under a key, or as plain text. */
interface Cipher {
  readonly type: string;
  readonly name: string;
  readonly secret: string;
}

const IDENTITY: Cipher = { type: 'identity', name: 'identity', secret: '' };

/**
 * Only this many faults are named, because CloudFormation shows only the start of a refusal, and the steps to take have
 * to fit in.
 */
const FAULTS_SHOWN = 2;
const STEPS =
  'Take one step in each deploy: add the new key, or identity, last among the providers of the resource; move it first; ' +
  'rewrite the objects, then drop the old one and name it in encryption.retiredKeys. ' +
  'A resource that is not listed has identity alone.';

/**
 * What one revision writes, the other must be able to read: they run together in a roll, and a rollback can follow.
 * What was written earlier must stay readable too, unless `retired` says that none of it is left.
 */
export function encryptionRefusals(before: unknown, after: unknown, retired: readonly string[] = []): string[] {
  // A wildcard stands for the resources that only it covers.
  const resources = new Set([
    ...namesIn(before, 'resources.*.resources.*'),
    ...namesIn(after, 'resources.*.resources.*'),
  ]);
  const faults = [...resources].flatMap((resource) =>
    faultsOf(resource, ciphersOf(before, resource), ciphersOf(after, resource), retired),
  );
  if (faults.length === 0) return [];
  const more = faults.length > FAULTS_SHOWN ? [`There is more of this kind.`] : [];
  return [[...faults.slice(0, FAULTS_SHOWN), ...more, STEPS].join(' ')];
}

function faultsOf(resource: string, old: Cipher[], next: Cipher[], retired: readonly string[]): string[] {
  const faults: string[] = [];
  for (const cipher of old.filter((one) => !canRead(next, one))) {
    const dropped = `${describe(cipher)} is dropped${cipher === IDENTITY ? '' : ' or changed'} for ${resource}`;
    if (cipher === old[0]) faults.push(`${dropped} while it still writes, so those objects would be unreadable.`);
    else if (!retired.includes(cipher.name)) faults.push(`${dropped}, so what it once wrote would be unreadable.`);
  }
  const [writer] = next;
  if (writer && !canRead(old, writer))
    faults.push(`${describe(writer)} would write ${resource} before every master can read them.`);
  return faults;
}

function canRead(ciphers: Cipher[], { type, name, secret }: Cipher): boolean {
  // `kubeseed diff` cannot see the generated key, and leaves that comparison to the deploy.
  const hasSecret = (one: Cipher) => one.secret === secret || isDeployTime(one.secret) || isDeployTime(secret);
  return ciphers.some((one) => one.type === type && one.name === name && hasSecret(one));
}

function describe(cipher: Cipher): string {
  return cipher === IDENTITY ? 'The provider identity' : `The encryption key ${cipher.name}`;
}

/**
 * The ciphers that the API server reads a resource with. It writes with the first. The first name that covers the
 * resource decides, and entries that repeat that name add their providers.
 */
function ciphersOf(configuration: unknown, resource: string): Cipher[] {
  const group = resource.replace(/^[^.]*\.?/, '');
  const covering = [resource, `*.${group}`, '*.*'];
  const match = namesIn(configuration, 'resources.*.resources.*').find((name) => covering.includes(name));
  if (!match) return [IDENTITY];
  return selectMappings(configuration, 'resources.*')
    .filter((entry) => namesIn(entry, 'resources.*').includes(match))
    .flatMap((entry) => selectMappings(entry, 'providers.*'))
    .flatMap(ciphersOfProvider);
}

/** `secrets.` is another spelling of `secrets`. */
function namesIn(document: unknown, path: string): string[] {
  return selectStrings(document, path).map((name) => name.replace(/^([^*.]+)\.$/, '$1'));
}

function ciphersOfProvider(provider: Mapping): Cipher[] {
  if (provider.identity) return [IDENTITY];
  const [kms] = selectMappings(provider, 'kms');
  // The two versions of KMS cannot read each other's objects.
  if (kms) return [{ type: kms.apiVersion === 'v2' ? 'kms v2' : 'kms v1', name: String(kms.name), secret: '' }];
  return Object.keys(provider).flatMap((type) =>
    selectMappings(provider, `${type}.keys.*`).map(({ name, secret }) => ({
      type,
      name: String(name),
      secret: String(secret),
    })),
  );
}
