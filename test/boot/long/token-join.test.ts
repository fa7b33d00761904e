import { readFileSync } from 'node:fs';
import { requestCertificate } from '../certificate-requests';
import { deploy, kubectl, startRehearsal, tokenFor } from '../lab';
import { BRIDGE, tryPod } from '../pods';

let rehearsal, stack, master, worker;
const token = () =>
  /token: (\S+)/.exec(readFileSync(worker.guest.path('/etc/kubernetes/bootstrap-kubelet.conf'), 'utf8'))[1];

beforeAll(async () => {
  rehearsal = await startRehearsal();
  const options = { authentication: { workerJoin: 'token' }, workers: [{ name: 'general' }], files: [BRIDGE] };
  stack = await deploy(rehearsal, options);
  [master, worker] = rehearsal.ec2.instances;
});
afterAll(() => rehearsal?.stop());

test('a worker joins, and runs a pod', async () => {
  expect(await tryPod(stack, 'probe')).toEqual({ node: worker.id, log: 'hello\n', clusterIp: 'ok' });
});

test("the token gets no certificate in a master's name, a joined worker's or a stranger's", async () => {
  const ask = (id) => requestCertificate(stack, token(), 'kube-apiserver-client-kubelet', id);
  expect(await ask(master.id)).toBe(`Denied: ${master.id} is not a worker`);
  expect(await ask(worker.id)).toBe(`Denied: ${worker.id} has joined already`);
  expect(await ask('i-0123456789abcdef0')).toBe(
    'Denied: i-0123456789abcdef0 is not a running instance of this cluster',
  );
});

test("the workers' role is no way in", async () => {
  await expect(
    kubectl(stack, await tokenFor(rehearsal, worker.roleArn, 'demo', worker.id), 'get', 'node', worker.id),
  ).rejects.toThrow(/logged in|Unauthorized/);
});
