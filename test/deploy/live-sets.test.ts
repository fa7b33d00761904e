import { createPrivateKey, X509Certificate } from 'node:crypto';
import { renewCertificates } from '../../lib/deploy/scheduled-jobs/renew';
import { keys } from '../../lib/store/keys';
import { DAY, passTime } from '../support/clock';
import { liveFile, master, slotOf, text } from '../support/publishing';
import { services } from '../support/services';

const SET = keys.liveSet('masters', 'master-0', 'certificates');
const LEAF = { authority: 'cluster', commonName: 'a', usages: ['client'], lifetimeSeconds: 100 * 86_400 };

/** Publishes the leaves `a`, with these changes to its profile, and `b`. Gives back their certificates. */
async function publish(aws, changes = {}) {
  const file = (kind, name) => {
    const content = { kind: 'text', text: `<kubeseed:leaf-${kind}:${name}>` };
    return { path: `/${name}.${kind}`, mode: '0600', uid: 0, gid: 0, live: 'certificates', content };
  };
  const files = ['a', 'b'].flatMap((name) => [file('certificate', name), file('key', name)]);
  const leaves = { a: { ...LEAF, ...changes }, b: LEAF };
  await slotOf(aws, JSON.stringify({ kind: 'masters', units: [], files, leaves })).live();
  return certificatesOf(aws);
}

const certificatesOf = (aws) => ['a', 'b'].map((name) => liveFile(aws, 'certificates', `/${name}.certificate`));

test('a change of the IAM mappings writes that set and no other', async () => {
  const cluster = {
    authentication: { mapRoles: [{ roleArn: 'arn:aws:iam::111122223333:role/Ops', username: 'ops' }] },
  };
  const aws = services();
  await master(aws).live();
  passTime(DAY);
  const writes = jest.spyOn(aws.store.objects, 'set');
  await master(aws, cluster).live();
  expect(writes.mock.calls.map(([key]) => key)).toEqual([keys.liveSet('masters', 'master-0', 'iam-mappings')]);
});

test.each([
  ['common name', { commonName: 'other' }],
  ['organization', { organization: 'other' }],
  ['usage', { usages: ['client', 'server'] }],
  ['name', { names: ['example.com'] }],
  ['authority', { authority: 'etcd' }],
  ['longer lifetime', { lifetimeSeconds: LEAF.lifetimeSeconds + 60 }],
  ['shorter lifetime', { lifetimeSeconds: LEAF.lifetimeSeconds - 60 }],
  ["authority's lifetime", { lifetimeSeconds: undefined }],
])('a new %s has that leaf issued again, once, and so has its rollback', async (_, changes) => {
  const aws = services();
  const [a, b] = await publish(aws);
  const changed = await publish(aws, changes);
  expect(changed).toEqual([expect.not.stringContaining(a), b]);
  expect(await publish(aws, changes)).toEqual(changed);
  expect(await publish(aws)).toEqual([expect.not.stringContaining(changed[0]), b]);
});

test('a leaf follows a new key, and a new authority of the same name', async () => {
  const aws = services();
  await publish(aws);
  for (const lost of [keys.leafKey('masters', 'master-0', 'a'), keys.authority('cluster')]) {
    await aws.store.delete(lost);
    const leaf = new X509Certificate((await publish(aws))[0]);
    const authority = new X509Certificate(JSON.parse(text(aws, keys.authority('cluster'))).certificate);
    const key = createPrivateKey(liveFile(aws, 'certificates', '/a.key'));
    expect([leaf.checkPrivateKey(key), leaf.verify(authority.publicKey)]).toEqual([true, true]);
  }
});

test('a leaf that the release issued a few seconds short is kept', async () => {
  const aws = services();
  const short = await publish(aws, { lifetimeSeconds: LEAF.lifetimeSeconds - 3 });
  expect(await publish(aws)).toEqual(short);
});

test('a leaf that a scheduled job renewed is kept, up to the end of its authority', async () => {
  const aws = services();
  let last = await publish(aws);
  for (let year = 0; year < 20; year++) {
    passTime(year < 19 ? 365 * DAY : 300 * DAY);
    await renewCertificates(aws.store);
    expect(certificatesOf(aws)).not.toEqual(last);
    last = certificatesOf(aws);
    expect(await publish(aws)).toEqual(last);
  }
});

test('a deploy replaces a leaf that has expired, and a set that is damaged', async () => {
  const aws = services();
  const isValid = (certificate) => Date.parse(new X509Certificate(certificate).validTo) > Date.now();
  await publish(aws);
  passTime(101 * DAY);
  expect((await publish(aws)).map(isValid)).toEqual([true, true]);
  await aws.store.put(SET, Buffer.from('checksum 0\n'));
  expect((await publish(aws)).map(isValid)).toEqual([true, true]);
});

describe('when a deploy and a renewal meet', () => {
  const organizationOf = (certificate) => /^O=(.*)/.exec(new X509Certificate(certificate).subject)?.[1];

  /** Runs `other` right after the next read of the set, so that its reader goes on with what is no longer there. */
  function interrupt({ store }, other) {
    const get = store.get.bind(store);
    store.get = async (key) => {
      const found = await get(key);
      if (key !== SET) return found;
      store.get = get;
      await other();
      return found;
    };
  }

  test('the deploy does not undo the renewal', async () => {
    const aws = services();
    await publish(aws);
    passTime(30 * DAY);
    let renewed;
    interrupt(aws, async () => {
      await renewCertificates(aws.store);
      renewed = certificatesOf(aws);
    });
    const [a, b] = await publish(aws, { organization: 'new' });
    expect([organizationOf(a), b]).toEqual(['new', renewed[1]]);
  });

  test('the renewal does not undo the deploy, and catches up at its next run', async () => {
    const aws = services();
    const [, due] = await publish(aws);
    passTime(30 * DAY);
    interrupt(aws, () => publish(aws, { organization: 'new' }));
    await renewCertificates(aws.store);
    await renewCertificates(aws.store);
    const [a, b] = certificatesOf(aws);
    expect([organizationOf(a), b]).toEqual(['new', expect.not.stringContaining(due)]);
  });

  test('a deploy that never gets to write fails', async () => {
    const aws = services();
    await publish(aws);
    aws.store.update = async () => false;
    await expect(publish(aws, { organization: 'new' })).rejects.toThrow(`keeps writing ${SET}`);
  });
});
