import 'reflect-metadata';
import { Pkcs10CertificateRequestGenerator, SubjectAlternativeNameExtension } from '@peculiar/x509';
import { isOursToJudge, objectionTo } from '../../lib/agent/maintenance/signing-requests';

const SERVING = 'kubernetes.io/kubelet-serving';
const CLIENT = 'kubernetes.io/kube-apiserver-client-kubelet';
const BY_TOKEN = { signerName: CLIENT, username: 'system:bootstrap:worker' };
const byNode = (id) => ({ signerName: SERVING, username: `system:node:${id}`, groups: ['system:nodes'] });

const INSTANCES = {
  'i-a': { names: ['10.0.0.1'], isWorker: true },
  'i-b': { names: ['10.0.0.2'], isWorker: true },
  'i-c': { names: ['10.0.0.3'], isWorker: false },
};
const EVIDENCE = { instance: async (id) => INSTANCES[id], isRegistered: async (id) => id === 'i-b' };

async function requestFor(commonName, addresses) {
  const algorithm = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
  const request = await Pkcs10CertificateRequestGenerator.create({
    name: `CN=${commonName}`,
    keys: await crypto.subtle.generateKey(algorithm, false, ['sign', 'verify']),
    signingAlgorithm: algorithm,
    extensions: addresses.map((value) => new SubjectAlternativeNameExtension([{ type: 'ip', value }])),
  });
  return btoa(request.toString('pem'));
}

test.each([
  ['a node gets a certificate for its own address', byNode('i-a'), 'i-a', ['10.0.0.1'], undefined],
  ["not for another's", byNode('i-a'), 'i-a', ['10.0.0.2'], '10.0.0.2 does not belong to i-a'],
  ["nor in another's name", byNode('i-a'), 'i-b', ['10.0.0.2'], 'system:node:i-a is not i-b'],
  ['nor if EC2 does not know it', byNode('i-d'), 'i-d', [], 'i-d is not a running instance of this cluster'],
  ['the token lets a new worker join', BY_TOKEN, 'i-a', [], undefined],
  ['but not one that has joined', BY_TOKEN, 'i-b', [], 'i-b has joined already'],
  ['nor a master', BY_TOKEN, 'i-c', [], 'i-c is not a worker'],
  ['nor a name that is no instance', BY_TOKEN, 'admin', [], "it is not in a node's name"],
])('%s', async (_, asker, id, addresses, objection) => {
  const request = await requestFor(`system:node:${id}`, addresses);
  expect(await objectionTo({ spec: { ...asker, request } }, EVIDENCE)).toBe(objection);
});

test("requests that have a verdict, and renewals, are not the agent's to judge", () => {
  const requests = [
    { spec: byNode('i-a') },
    { spec: BY_TOKEN },
    { spec: byNode('i-a'), status: { conditions: [{}] } },
    { spec: { ...byNode('i-a'), signerName: CLIENT } },
  ];
  expect(requests.map(isOursToJudge)).toEqual([true, true, false, false]);
});
