/** Text goes in by every way that a user has, and through synth and the deploy handler to the nodes' files. */
import { App, Fn } from 'aws-cdk-lib';
import { Annotations, Match } from 'aws-cdk-lib/assertions';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import * as iam from 'aws-cdk-lib/aws-iam';
import fc from 'fast-check';
import { X509Certificate } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { NodeSeed, WorkerGroup } from '../../lib';
import { NodeContents } from '../../lib/testing';
import { offlineServices, publishAll, seedRequests } from '../support/assemblies';
import { certificates } from '../support/certificates';
import { findingsOf, project } from '../support/projects';
import { controlPlane, newStack } from '../support/stacks';
import { clusterWith, findWaysIn, placeOf, takesToken } from '../support/ways-in';

// A run has another text in each of some 150 places.
const RUNS = { seed: 20_261_225, numRuns: 2, endOnFailure: true };
const CA_KEY = '<kubeseed:authority-key:cluster>';
const SEAL = /:[0-9a-f]{32}>/;

const piece = fc.constantFrom(
  CA_KEY,
  `<kubeseed:authority-key:etcd:${'0'.repeat(32)}>`,
  '<kubeseed:signing-key:service-account>',
  '<kubeseed:leaf-key:apiserver>',
  '<kubeseed:token-secret:worker-join>',
  '<kubeseed:value:token-0>',
  '<kubeseed:value:endpoint>',
  '<kubeseed:text:opening>',
  '<kubeseed:',
  'secret:a>',
  '$&',
);
const texts = fc.infiniteStream(fc.array(piece, { minLength: 1, maxLength: 3 }).map((pieces) => pieces.join('')));

const aws = offlineServices();
const token = ({ n }) => Fn.ref(`P${n}`);
let root, asText, asTokens;

beforeAll(async () => {
  ({ root } = await certificates());
  asText = findWaysIn(({ n }) => `w${n}-${CA_KEY}`, root);
  asTokens = findWaysIn(token, root, takesToken);
}, 600_000);

/** A control plane, its workers, and a NodeSeed with as many of the options as it takes. */
function stackOf({ options: { workers, ...options }, files }) {
  const [stack, baseDirectory] = [newStack(), project(files)];
  const cluster = controlPlane({ ...options, baseDirectory }, stack);
  for (const group of workers) new WorkerGroup(stack, group.name, { ...group, controlPlane: cluster });

  const role = new iam.Role(stack, 'Role', { assumedBy: new iam.ServicePrincipal('ec2.amazonaws.com') });
  const { mapRoles, mapUsers, awsAuthFile, oidc } = options.authentication ?? {};
  new NodeSeed(stack, 'Seed', {
    launchTemplate: new ec2.LaunchTemplate(stack, 'Template', { role }),
    files: options.files?.map((file) => ({ ...file, nodes: undefined })),
    acknowledge: options.acknowledge,
    baseDirectory,
  }).addIamAuthenticator({
    ...options.authenticator,
    mapRoles,
    mapUsers,
    awsAuthFile,
    clusterId: oidc?.clientId ?? 'a',
  });
  return stack;
}

/** Every file of every node, without what has to differ from one text to another. */
async function delivered(stack, references) {
  const nodes = await publishAll(aws, seedRequests(stack, references));
  const files = Object.entries(nodes).flatMap(([node, { files }]) =>
    Object.entries(files).map(([path, content]) => {
      const leaf = content.startsWith('-----BEGIN CERTIFICATE') && new X509Certificate(content);
      const lasting = leaf ? `${leaf.subject} ${leaf.subjectAltName}` : content;
      // A static token is made for its user's name, and an archive is named by a hash of its image's.
      const whole = `${node} ${path}\n${path.endsWith('.csv') ? lasting.replace(/^[^,]+/gm, '') : lasting}`;
      return whole.replace(/-[0-9a-f]{8}(-\d+)?\.tar/g, '.tar');
    }),
  );
  return files;
}

/** Text that looks like a placeholder must do just what the same text does with one letter changed. */
async function expectStaysText(ways, stream, put) {
  const chosen = new Map(ways.map((way) => [way, `w${way.n}-${stream.next().value}`]));
  const deliver = async (word) => {
    const textOf = (way) => chosen.get(way).replaceAll('kubeseed', word);
    const references = Object.fromEntries(ways.map((way) => [`P${way.n}`, textOf(way)]));
    const cluster = clusterWith(ways, (way) => put(way, textOf(way)), root);
    return delivered(stackOf(cluster), references);
  };
  const [hostile, harmless] = [await deliver('kubeseed'), await deliver('kubeseek')];
  expect(hostile.toSorted()).toEqual(harmless.map((file) => file.replaceAll('kubeseek', 'kubeseed')).sort());
  return ways.filter((way) => hostile.some((file) => file.includes(chosen.get(way)))).map(({ place }) => place);
}

async function arrivalsOf(groups, stream, put) {
  const arrivals = [];
  for (const ways of groups) arrivals.push(...(await expectStaysText(ways, stream, put)));
  return arrivals;
}

describe('whatever it looks like, text stays text', () => {
  test('each option either takes any text here, or refuses it for its format', () => {
    // An option that is listed needs a sample in test/support/ways-in.ts: a local file, or a key to go with it.
    const untried = Object.entries(asText.refused).filter(
      ([place, errors]) => !errors.some((error) => error.code === 'value-invalid' && place.startsWith(placeOf(error))),
    );
    expect(untried).toEqual([]);
  });

  test('in every option, key, local file and file name', async () => {
    const property = fc.asyncProperty(texts, async (stream) => {
      expect(await arrivalsOf(asText.groups, stream, (_, text) => text)).toEqual(
        expect.arrayContaining([
          ...[
            'files.*.path',
            'files.*.content',
            'files.*.source',
            'files.*.s3Uri',
            'units.*.content',
            'units.*.source',
          ],
          ...['addons.manifests.*', 'staticPods.*', 'kubelet.configFile', 'audit.policyFile', 'encryption.configFile'],
          ...['authentication.configFile', 'authentication.awsAuthFile', 'authentication.staticTokens.*.user'],
          ...['apiServer.flags.KEY', 'apiServer.env.VALUE', 'authentication.oidc.clientId'],
          ...['addons.charts.*.chart', 'addons.charts.*.values.VALUE', 'workers.*.containerd.configFiles.*'],
        ]),
      );
    });
    await fc.assert(property, RUNS);
  }, 600_000);

  test("in a CDK token's value, and beside the token", async () => {
    const property = fc.asyncProperty(texts, async (stream) => {
      expect(await arrivalsOf(asTokens.groups, stream, (way, text) => token(way) + text)).toEqual(
        expect.arrayContaining(['files.*.content', 'artifacts.imageRegistry', 'authentication.mapRoles.*.roleArn']),
      );
    });
    await fc.assert(property, { ...RUNS, numRuns: 1 });
  }, 600_000);

  test('byte for byte, in a file and in a unit', async () => {
    const content = `${CA_KEY}<kubeseed:text:opening> é\u2028$& \\x3c`;
    const nodes = ['workers'];
    const options = {
      masters: { count: 1 },
      workers: [{ name: 'general' }],
      files: [{ path: '/opt/a', content: `${content}${Fn.ref('P')}${content}\r\n`, nodes }],
      units: [{ name: 'a.service', source: 'a', start: false, nodes }],
    };
    const requests = seedRequests(stackOf({ options, files: { a: content } }), { P: CA_KEY });
    expect((await publishAll(aws, requests))['workers/general'].files).toMatchObject({
      '/opt/a': `${content}${CA_KEY}${content}\r\n`,
      '/etc/systemd/system/a.service': content,
    });
  });

  test("a file's name cannot add a line to a revision's index", () => {
    expect(findingsOf({ files: [{ path: '/opt/a', source: 'a' }] }, { 'a/b\nstart c.service': '' })).toEqual([
      expect.stringMatching(/^error path-invalid.*line break/s),
    ]);
  });
});

describe('with a CDK token in every option that takes one', () => {
  test('more mappings with tokens change no revision and no certificate', async () => {
    const [ways] = asTokens.groups;
    const { options, files } = clusterWith(ways, token, root);
    const publish = async (changed) => {
      const nodes = await publishAll(aws, seedRequests(stackOf({ options: changed, files })));
      // A NodeSeed has no agent, so its mappings are part of its revision.
      const ofTheCluster = Object.entries(nodes).filter(([name]) => name !== 'nodes/any');
      const certificatesIn = (all) => Object.entries(all).filter(([path]) => /\.(crt|pem)$/.test(path));
      return ofTheCluster.map(([name, node]) => [name, node.digest, certificatesIn(node.files)]);
    };
    const before = await publish(options);

    // They stand first and name the other options' tokens in any order, so every token gets another number.
    const property = fc.asyncProperty(fc.shuffledSubarray(ways, { minLength: ways.length }), async (shuffled) => {
      const { authentication, ...rest } = options;
      const added = { roleArn: Fn.ref('Added'), username: 'added', groups: shuffled.map(token) };
      const mapRoles = [added, ...authentication.mapRoles];
      expect(await publish({ authentication: { ...authentication, mapRoles }, ...rest })).toEqual(before);
    });
    await fc.assert(property, RUNS);
    expect(ways.map(({ place }) => place)).toEqual(
      expect.arrayContaining(['artifacts.imageRegistry', 'apiServer.mounts.*.path', 'apiServer.logFile']),
    );
  }, 600_000);

  test("no placeholder's seal is in cdk.out, a finding or NodeContents", () => {
    const stack = stackOf(clusterWith(asTokens.groups[0], token, root));
    const { directory } = App.of(stack).synth();
    const masters = NodeContents.of(stack.node.findChild('Cluster'));
    const outputs = [
      ...readdirSync(directory).flatMap((name) =>
        name.endsWith('.json') ? readFileSync(join(directory, name), 'utf8') : [],
      ),
      ...masters.paths.map((path) => masters.file(path).content),
      JSON.stringify(masters.flags('kube-apiserver')),
    ];
    expect(outputs.flatMap((text) => SEAL.exec(text) ?? [])).toEqual([]);

    const roleArn = Fn.ref('Arn');
    const mapped = controlPlane({
      authentication: { mapRoles: [{ roleArn, username: 'a', groups: ['system:nodes'] }] },
    });
    Annotations.fromStack(mapped.node.scope).hasWarning('*', Match.stringLikeRegexp('<kubeseed:iam-arn:token-0> can'));
  });
});

test('a CDK token that was written into a local file is refused', () => {
  const baseDirectory = project({ a: `# ${Fn.ref('Name')}` });
  expect(() => controlPlane({ baseDirectory, addons: { manifests: ['a'] } })).toThrow(/holds the CDK token/);
});

test('one long text in many props is refused', () => {
  const content = 'a'.repeat(20 << 20);
  const files = Array.from({ length: 30 }, (_, n) => ({ path: `/opt/${n}`, content }));
  expect(() => controlPlane({ files })).toThrow('With content, the props hold more than 128 MiB of text');
});

test('a CDK token that is a key or a whole list is refused, where a node would get its number', () => {
  const list = Fn.split(',', Fn.ref('List'));
  expect(() => controlPlane({ authenticator: { flags: { [Fn.ref('Name')]: 'a' } } })).toThrow(
    /The key .* is a CDK token/,
  );
  expect(() => controlPlane({ proxy: { url: 'http://a', noProxy: list } })).toThrow('The list noProxy is a CDK token');
  expect(() => controlPlane({ encryption: { retiredKeys: list } })).not.toThrow();
});
