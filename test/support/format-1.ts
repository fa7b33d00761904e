import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { createAuthority, issueLeaf } from '../../lib/pki/certificates';
import { generateKey } from '../../lib/pki/keys';
import { sha256 } from '../../lib/store/digest';
import { MemoryStore } from './services';

/** The store of `test/store/format-1.yaml`, with throw-away keys where it has `@WORDS@`. */
export async function storeOfFormat1() {
  const [cluster, etcd, proxy] = await Promise.all(
    ['cluster', 'etcd', 'front-proxy'].map((name) => createAuthority(`kubeseed-${name}`)),
  );
  const leafKey = generateKey('rsa');
  const leaf = await issueLeaf(cluster, leafKey, {
    commonName: 'kube-apiserver',
    usages: ['server'],
    lifetimeSeconds: 3600,
  });
  const words = { LEAF_KEY: leafKey, SIGNING_KEY: generateKey('rsa'), LEAF_HASH: sha256(leaf), LEAF: btoa(leaf) };
  for (const [name, { certificate, key }] of Object.entries({ CLUSTER: cluster, ETCD: etcd, PROXY: proxy }))
    Object.assign(words, { [`${name}_CA`]: JSON.stringify(certificate), [`${name}_CA_KEY`]: JSON.stringify(key) });

  const store = new MemoryStore();
  for (const [key, template] of Object.entries(parse(readFileSync('test/store/format-1.yaml', 'utf8')))) {
    const text = template.replace(/@(\w+)@/g, (whole, word) => words[word] ?? whole);
    store.objects.set(key, Buffer.from(text.replace(/@CHECKSUM@\n([^]*)/, (_, body) => `${sha256(body)}\n${body}`)));
  }
  return { store, cluster, words };
}
