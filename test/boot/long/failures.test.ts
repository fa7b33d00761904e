import { operator } from '../operator';
import { admin, consoleSays, deploy, objectOf, startRehearsal, synthesize } from '../lab';

const SECRET = 'arn:aws:secretsmanager:us-east-1:111122223333:secret:encryption-AbCdEf';

let rehearsal;

beforeEach(async () => {
  rehearsal = await startRehearsal();
});

afterEach(() => rehearsal.stop());

test('a seed that misses its deadline names the file, on the console and to CloudFormation, and keeps trying', async () => {
  const assembly = synthesize(rehearsal, { bootTimeout: '10s' });
  rehearsal.ec2.beforeLaunch = async (request) => {
    const corrupt = await objectOf(rehearsal, '/var/lib/kubelet/config.yaml');
    rehearsal.s3.fault = (key) => (key === corrupt ? 'corrupt' : undefined);
    return request;
  };

  await expect(rehearsal.deploy(assembly)).rejects.toThrow(
    /FAILURE signal with UniqueId i-\w+ seed \/var\/lib\/kubelet\/config.yaml$/,
  );
  const [{ guest }] = rehearsal.ec2.instances;
  await consoleSays(guest, /BOOT FAILED at step seed: \/var\/lib\/kubelet\/config.yaml is corrupt/, 5);

  expect((await operator(rehearsal).run('logs')).stdout).toMatch(
    /failed at step seed: \S+kubelet\/config.yaml is corrupt/,
  );

  rehearsal.s3.fault = undefined;
  await consoleSays(guest, /revision \w+ is installed/);
});

test('an API server that crashes fails the boot at once with its own error, which outlasts the rollback, and a second try works', async () => {
  // Synth cannot see into a secret, so this is a mistake that only the boot can find.
  rehearsal.secrets.set(SECRET, 'kind: Nonsense\n');
  // The deadline is later than this test's own.
  const assembly = synthesize(rehearsal, { bootTimeout: '20m', encryption: { secretArn: SECRET } });

  await expect(rehearsal.deploy(assembly)).rejects.toThrow(
    /FAILURE signal with UniqueId i-\w+ api-server .*encryption.yaml/,
  );
  await consoleSays(
    rehearsal.ec2.instances[0].guest,
    /BOOT FAILED at step api-server: kube-apiserver: .*encryption.yaml/,
    5,
  );

  const failed = rehearsal.stack('kubeseed-demo');
  expect(failed.isProtected).toBe(true);
  await failed.rollBackCreation();
  expect(rehearsal.ec2.instances).toEqual([]);
  const kubeseed = operator(rehearsal);
  const { boots, stackFailures } = await kubeseed.json('logs');
  expect(boots).toMatchObject([{ kind: 'masters', outcome: 'failed', failure: { step: 'api-server' } }]);
  expect(boots[0].failure.log.join()).toContain('Nonsense');
  expect(stackFailures).toMatchObject([{ resource: expect.stringContaining('MastersReady') }]);
  expect((await kubeseed.run('logs')).stdout).toMatch(/failed at step api-server: kube-apiserver: .*encryption.yaml/);

  const stack = await deploy(rehearsal);
  expect([stack.isProtected, await admin(stack, 'get', '--raw=/readyz')]).toEqual([true, 'ok']);
});

test('a download with the wrong hash stops the deploy before any instance is launched', async () => {
  const { artifacts } = rehearsal.tools.optionsFor();
  const assembly = synthesize(rehearsal, {
    artifacts: { ...artifacts, runc: { ...artifacts.runc, sha256: '0'.repeat(64) } },
  });

  await expect(rehearsal.deploy(assembly)).rejects.toThrow(
    `/usr/local/sbin/runc: Cannot mirror ${artifacts.runc.url}: its SHA-256 is`,
  );
  expect(rehearsal.ec2.instances).toEqual([]);
  expect((await operator(rehearsal).run('logs')).stdout).toMatch(
    /^No boot is recorded[^]*deploy failed at .*Cannot mirror/,
  );
});
