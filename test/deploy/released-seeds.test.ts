/**
 * A rollback sends the seeds of the release before. released-seeds.jsonl has requests as 0.1.0 synthesized them, cut
 * down to the files with `<kubeseed:` in them, and the digests that its handler gave with the keys below.
 */
import { createPrivateKey } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { keys } from '../../lib/store/keys';
import { offlineServices, publish } from '../support/assemblies';

const released = readFileSync(join(__dirname, 'released-seeds.jsonl'), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));

/** A revision only copies its keys, so all but one can be any text. */
function withFixedKeys() {
  const aws = offlineServices();
  const set = (key, text) => aws.store.objects.set(key, Buffer.from(text));
  for (const name of ['cluster', 'etcd', 'front-proxy', 'authenticator'])
    set(keys.authority(name), JSON.stringify({ certificate: `${name} certificate`, key: `${name} key` }));
  for (const name of ['encryption/1', 'static-tokens/ci', 'worker-join']) set(keys.secret(name), name);
  const ed25519OfZeros = Buffer.from('302e020100300506032b657004220420'.padEnd(96, '0'), 'hex');
  const key = createPrivateKey({ key: ed25519OfZeros, format: 'der', type: 'pkcs8' });
  set(keys.signingKey('service-account'), key.export({ format: 'pem', type: 'pkcs8' }));
  return aws;
}

test.each(released.map((one) => [one.seed.kind, one]))(
  "the release's seed for %s is published as it was",
  async (_, request) => {
    expect(await publish(withFixedKeys(), request)).toBe(request.digest);
    const liveFiles = { ...request, type: 'Custom::KubeseedLiveFiles' };
    await expect(publish(offlineServices(), liveFiles)).resolves.toBe('live-files');
  },
);
