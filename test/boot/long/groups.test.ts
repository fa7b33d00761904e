/** Worker groups with roles and settings of their own, added to a running cluster from a second stack. */
import { App, CfnOutput, Duration, Stack, Tags } from 'aws-cdk-lib';
import * as iam from 'aws-cdk-lib/aws-iam';
import * as s3 from 'aws-cdk-lib/aws-s3';
import { existsSync, mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { ControlPlane, WorkerGroup } from '../../../lib';
import { writeTree } from '../../../lib/rehearsal/machine/machine-image';
import { METADATA_URL, PRIVATE_REGISTRY_HOST, REGION, REGISTRY_HOST } from '../../../lib/rehearsal/site';
import { readAssembly } from '../../../lib/rehearsal/stack/assembly';
import { admin, clusterOptions, deployed, kubectl, restarts, startRehearsal, tokenFor, until } from '../lab';
import { BRIDGE, get, submit, TOOLBOX } from '../pods';

const SECRET = 'arn:aws:secretsmanager:us-east-1:111122223333:secret:registry-AbCdEf';
const LOGINS = { auths: { [PRIVATE_REGISTRY_HOST]: { username: 'blue', password: 'open-sesame' } } };

/** A runtime that leaves a mark on the node, as a GPU's would set up a device, and then hands over to runc. */
const MARKING_RUNC =
  '#!/bin/sh\ncase " $* " in *" create "*) touch /run/marked ;; esac\nexec /usr/local/sbin/runc "$@"\n';
const dropIn = (plugin) => `
[plugins."${plugin}".containerd.runtimes.marking]
runtime_type = "io.containerd.runc.v2"
options = { BinaryName = "/usr/local/bin/marking-runc" }
`;

const GROUPS = {
  plain: {},
  blue: {
    ownRole: true,
    zones: [`${REGION}b`],
    kubelet: { flags: { 'max-pods': '17' }, configFile: 'kubelet.yaml' },
    containerd: { configFiles: ['version-3.toml'] },
    registryCredentials: { secretArn: SECRET },
  },
  green: {
    containerd: {
      configFiles: ['version-2.toml'],
      mirrors: [{ registry: 'elsewhere.example.com', urls: [`https://${REGISTRY_HOST}`] }],
    },
  },
};

let rehearsal, stack, master, before;
const nodeOf = (name) => rehearsal.ec2.instances.find(({ tags }) => tags['kubeseed/worker-group'] === name);
const bucketOf = (name) => rehearsal.stack('workers').output(`BucketOf${name}`);

function synthesize(groups) {
  const baseDirectory = mkdtempSync(join(rehearsal.folder, 'project-'));
  writeTree(baseDirectory, {
    'kubelet.yaml': 'podPidsLimit: 4321\n',
    'version-2.toml': dropIn('io.containerd.grpc.v1.cri'),
    'version-3.toml': dropIn('io.containerd.cri.v1.runtime'),
  });
  const outdir = join(baseDirectory, 'cdk.out');
  const app = new App({ outdir, context: { '@aws-cdk/core:defaultCrossStackReferences': 'strong' } });
  const controlPlane = new ControlPlane(new Stack(app, 'kubeseed-demo'), 'Cluster', {
    ...clusterOptions(rehearsal, {
      masters: { count: 1, labels: { tier: 'control' } },
      endpoint: { dnsRecord: { name: 'api.demo.example.com', hostedZoneId: 'Z0123456789' } },
      files: [BRIDGE, { path: '/usr/local/bin/marking-runc', content: MARKING_RUNC, mode: '0755', nodes: ['workers'] }],
    }),
    useKeyEverywhere: true,
    bootTimeout: Duration.minutes(8),
    baseDirectory,
  });
  Tags.of(app).add('team', 'platform');

  const second = new Stack(app, 'workers');
  for (const [name, props] of Object.entries(groups)) {
    const assumedBy = new iam.ServicePrincipal('ec2.amazonaws.com');
    const role = name === 'green' ? new iam.Role(second, 'Given', { assumedBy }) : undefined;
    const group = new WorkerGroup(second, name, { controlPlane, name, role, ...props });
    const bucket = new s3.Bucket(second, `${name}-data`);
    bucket.grantRead(group);
    new CfnOutput(second, `BucketOf${name}`, { value: bucket.bucketName });
  }
  return app.synth().directory;
}

async function deploy(groups) {
  const stacks = readAssembly(synthesize(groups));
  stack = await deployed(rehearsal, rehearsal.deployStacks(stacks));
  return stacks[0].template;
}

/** The status that S3 gives a node's own credentials, asked from the node. */
function statusOf({ guest, roleArn }, method, bucket, key) {
  const script = `
    token=$(curl -s -X PUT -H 'X-aws-ec2-metadata-token-ttl-seconds: 60' $0/latest/api/token)
    login=$(curl -s -H "X-aws-ec2-metadata-token: $token" $0/latest/meta-data/iam/security-credentials/$1)
    field() { sed -n "s/.*\\"$1\\" : \\"\\(.*\\)\\".*/\\1/p" <<<"$login"; }
    curl -s -o /dev/null -w '%{http_code}' -X $2 -H 'Content-Length: 0' --aws-sigv4 aws:amz:${REGION}:s3 \\
      --user "$(field AccessKeyId):$(field SecretAccessKey)" -H "x-amz-security-token: $(field Token)" \\
      -H "x-amz-content-sha256: $(sha256sum </dev/null | cut -c1-64)" $3`;
  const url = `https://${bucket}.s3.${REGION}.amazonaws.com/${key}`;
  return guest.run('bash', '-c', script, METADATA_URL, roleArn.replace(/.*\//, ''), method, url).then(Number);
}

/** Runs a pod on a group's node, and gives back what it prints, or why its image is not pulled. */
async function outcomeOf(name, group, image, spec = {}) {
  const containers = [{ name, image, imagePullPolicy: 'Always', command: ['bash', '-c', 'echo hello'] }];
  const pod = { ...spec, containers, nodeName: nodeOf(group).id, restartPolicy: 'Never' };
  await submit(stack, { apiVersion: 'v1', kind: 'Pod', metadata: { name }, spec: pod });
  return until(`the outcome of ${name}`, async () => {
    const [{ state }] = (await get(stack, 'pod', name)).status.containerStatuses;
    return state.terminated ? admin(stack, 'logs', name) : /Pull/.test(state.waiting.reason) && state.waiting.message;
  });
}

beforeAll(async () => {
  rehearsal = await startRehearsal();
  rehearsal.secrets.set(SECRET, JSON.stringify(LOGINS));
  rehearsal.upstream.logins.add('blue:open-sesame');
  before = await deploy({ plain: GROUPS.plain });
  [master] = rehearsal.ec2.instances;
});
afterAll(() => rehearsal?.stop());

test("the API answers under its record's name, and the master has its label and the app's tag", async () => {
  expect(stack.output('Server')).toBe('https://api.demo.example.com:6443');
  expect((await get(stack, 'node', master.id)).metadata.labels.tier).toBe('control');
  expect([master, nodeOf('plain')].map(({ tags }) => tags.team)).toEqual(['platform', 'platform']);
});

test("two groups with their own roles join, and leave the control plane's template and API server as they were", async () => {
  expect(await deploy(GROUPS)).toEqual(before);
  expect(rehearsal.ec2.instances[0]).toBe(master);
  expect(restarts(master.guest)['kube-apiserver']).toBe(0);

  const nodes = Object.keys(GROUPS).map(nodeOf);
  expect(new Set(nodes.map(({ roleArn }) => roleArn)).size).toBe(3);
  expect(nodes.map(({ groupIds }) => groupIds.length)).toEqual([1, 2, 2]);
  expect(nodeOf('blue').zone).toBe(`${REGION}b`);
  expect(rehearsal.iam.refused).toEqual([]);
});

test("each reads its own bucket, and is denied the others'", async () => {
  const names = Object.keys(GROUPS);
  for (const name of names) await rehearsal.s3.store(bucketOf(name)).put('data', Buffer.from(name));
  for (const reader of names) {
    const statuses = await Promise.all(names.map((name) => statusOf(nodeOf(reader), 'GET', bucketOf(name), 'data')));
    expect([reader, statuses]).toEqual([reader, names.map((name) => (name === reader ? 200 : 403))]);
  }
});

test('each reads only its own files and writes only its own boot records, even when it is granted all of S3', async () => {
  const bucket = stack.output('StoreBucket');
  const store = rehearsal.s3.store(bucket);
  const folders = { plain: 'workers', blue: 'workers.blue', green: 'workers.green', none: 'masters' };
  for (const reader of Object.keys(GROUPS)) {
    const node = nodeOf(reader);
    rehearsal.iam.setPolicy(`all-${reader}`, [node.roleArn], [{ Effect: 'Allow', Action: 's3:*', Resource: '*' }]);
    expect(await store.list(`v1/boots/${folders[reader]}/`)).toEqual([expect.stringContaining(node.id)]);

    for (const [owner, folder] of Object.entries(folders)) {
      const [file] = await store.list(`v1/nodes/${folder}/objects/`);
      const statuses = [
        await statusOf(node, 'GET', bucket, file),
        await statusOf(node, 'PUT', bucket, `v1/boots/${folder}/probe`),
        await statusOf(node, 'PUT', bucket, `v1/nodes/${folder}/probe`),
      ];
      expect([reader, folder, statuses]).toEqual([
        reader,
        folder,
        owner === reader ? [200, 200, 403] : [403, 403, 403],
      ]);
    }
    expect(await statusOf(node, 'GET', bucket, 'v1/private/authorities/cluster/1.json')).toBe(403);
  }
});

test("a group's kubelet flag and configuration are in effect on its nodes alone", async () => {
  const settingsOf = async (name) => {
    const { kubeletconfig } = JSON.parse(
      await until('its kubelet', () => admin(stack, 'get', `--raw=/api/v1/nodes/${nodeOf(name).id}/proxy/configz`)),
    );
    return [(await get(stack, 'node', nodeOf(name).id)).status.capacity.pods, kubeletconfig.podPidsLimit];
  };
  expect([await settingsOf('blue'), await settingsOf('green')]).toEqual([
    ['17', 4321],
    ['110', -1],
  ]);
});

test("a drop-in's runtime runs a pod, in either version of containerd's configuration", async () => {
  const runtimeClass = { apiVersion: 'node.k8s.io/v1', kind: 'RuntimeClass', metadata: { name: 'marking' } };
  await submit(stack, { ...runtimeClass, handler: 'marking' });
  const isMarked = (name) => existsSync(nodeOf(name).guest.path('/run/marked'));
  for (const name of ['blue', 'green']) {
    expect(isMarked(name)).toBe(false);
    expect(await outcomeOf(`marked-${name}`, name, TOOLBOX, { runtimeClassName: 'marking' })).toBe('hello\n');
    expect(isMarked(name)).toBe(true);
  }
});

test('only the group with credentials pulls from a registry that needs them', async () => {
  const image = `${PRIVATE_REGISTRY_HOST}/toolbox:rehearsal`;
  expect(await outcomeOf('with-login', 'blue', image)).toBe('hello\n');
  expect(await outcomeOf('without-login', 'green', image)).toMatch(/no basic auth credentials|401/);
});

test("a mirror serves a registry that is out of the nodes' reach", async () => {
  const image = 'elsewhere.example.com/toolbox:rehearsal';
  expect(await outcomeOf('mirrored', 'green', image)).toBe('hello\n');
  expect(await outcomeOf('direct', 'plain', image)).toMatch(/elsewhere\.example\.com/);
});

test("the last group leaves the shared role, and a removed group's role is a node no more", async () => {
  const [old, removed] = [nodeOf('plain'), nodeOf('green')];
  const asRemoved = async () =>
    kubectl(stack, await tokenFor(rehearsal, removed.roleArn, 'demo', 'i-1'), 'auth', 'whoami');
  expect(await asRemoved()).toContain('system:node:i-1');

  expect(await deploy({ plain: { ownRole: true }, blue: GROUPS.blue })).toEqual(before);
  expect(nodeOf('plain').roleArn).not.toBe(old.roleArn);
  expect(nodeOf('green')).toBeUndefined();
  await until('the refusal', () =>
    asRemoved().then(
      () => false,
      ({ message }) => /logged in|Unauthorized/.test(message),
    ),
  );
  expect(restarts(master.guest)['kube-apiserver']).toBe(0);
});
