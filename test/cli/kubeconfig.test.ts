import { lstatSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { kubeconfig } from '../../lib/cli/operate/kubeconfig';
import { project } from '../support/projects';

const ADMIN = 'arn:aws:iam::111122223333:role/Admin';
const NAME = 'demo.eu-west-1.111122223333';
const RECORD = {
  name: 'demo',
  endpoint: 'https://inner.example.com:6443',
  certificateAuthorityData: 'Y2E=',
  adminRoleArn: ADMIN,
  targetGroupArn: 'arn:aws:elasticloadbalancing:eu-west-1:111122223333:targetgroup/demo/1',
};

beforeEach(() => jest.spyOn(console, 'log').mockImplementation());

async function write(file, { profile, record, ...options } = {}) {
  const deployment = { stack: 'demo', record: { ...RECORD, ...record }, settings: { region: 'eu-west-1', profile } };
  await kubeconfig(deployment, { kubeconfig: file, port: 6443, ...options });
  return parse(readFileSync(file, 'utf8'));
}

test('a new file is private, and goes through the tunnel unless the endpoint is public', async () => {
  const file = join(project(), '.kube', 'config');
  expect(await write(file)).toMatchObject({
    'current-context': NAME,
    clusters: [{ cluster: { server: 'https://127.0.0.1:6443' } }],
  });
  expect(statSync(file).mode & 0o777).toBe(0o600);
  const { clusters } = await write(file, { record: { publicEndpoint: 'https://outer.example.com:6443' } });
  expect(clusters).toMatchObject([{ cluster: { server: 'https://outer.example.com:6443' } }]);
});

test('other entries, comments, a namespace and a link are kept', async () => {
  const folder = project({
    real: `# mine\nclusters:\n- { name: other, cluster: { server: a } }\nusers: null\ncontexts:\n- { name: ${NAME}, context: { namespace: team } }\n`,
  });
  symlinkSync('real', join(folder, 'config'));
  expect(await write(join(folder, 'config'))).toMatchObject({
    clusters: [{ name: 'other' }, { name: NAME }],
    contexts: [{ context: { namespace: 'team', cluster: NAME, user: NAME } }],
  });
  expect(readFileSync(join(folder, 'real'), 'utf8')).toMatch(/^# mine\n/);
  expect(lstatSync(join(folder, 'config')).isSymbolicLink()).toBe(true);
});

test('the profile and the role stay until others are given', async () => {
  const file = join(project(), 'config');
  const login = async (options) => {
    const { env, args } = (await write(file, options)).users[0].user.exec;
    return [env.map(({ value }) => value).join(), args.at(-1)];
  };
  expect(await login({ profile: 'prod' })).toEqual(['prod', ADMIN]);
  expect(await login({ roleArn: 'none' })).toEqual(['prod', 'demo']);
  expect(await login({ profile: 'other' })).toEqual(['other', 'demo']);
});

test('a file that is no kubeconfig is left as it is', async () => {
  const file = join(project({ config: 'a: [' }), 'config');
  await expect(write(file)).rejects.toThrow('is not a kubeconfig');
  expect(readFileSync(file, 'utf8')).toBe('a: [');
});

test('a cluster without IAM login points at break-glass', async () => {
  await expect(write(join(project(), 'config'), { record: { adminRoleArn: undefined } })).rejects.toThrow(
    '--break-glass',
  );
});
