/** Whole sequences of changes, each put to the deploy's guards and to `kubeseed diff`, which have to agree. */
import { compare } from '../../lib/cli/preview/compare';
import { configurationOf } from '../../lib/cli/preview/from-plan';
import { handle } from '../../lib/deploy/resources';
import { admittedJoins } from '../../lib/plan/features/worker-join';
import { shapeOf } from '../../lib/plan/shape';
import { writeSeed } from '../../lib/protocol/written-seed';
import { flagsOf, planOf, textAt } from '../support/projects';
import { services } from '../support/services';

const ACCEPTED = 'accepted';
const WORKERS = { workers: [{ name: 'general' }] };
/** Publishing the other files would only take time. */
const JUDGED = /\/(encryption.yaml|kube-apiserver.yaml|objects.yaml|kubelet-iam.conf|bootstrap-kubelet.conf)$/;

const plans = new Map();
function planFor({ sideFiles, ...cluster }) {
  const id = JSON.stringify([cluster, sideFiles]);
  if (!plans.has(id)) plans.set(id, planOf({ artifacts: { mirrorImages: false }, ...cluster }, sideFiles));
  return plans.get(id);
}

const judge = (before, after) => compare(configurationOf(before), configurationOf(after));

/** Sends the handler what CloudFormation would, for the control plane's stack and for the workers'. */
class Deployment {
  aws = services({ healthyTargets: async () => [] });
  workers;

  static async of(cluster) {
    const deployment = new Deployment();
    const { store } = deployment.aws;
    const put = store.put.bind(store);
    // The leader answers an order for a backup at once.
    store.put = async (key, body) => {
      if (key === 'v1/orders/backup.json')
        await put(`v1/answers/${JSON.parse(body).id}/leader.json`, Buffer.from('{"state":"done","detail":"a backup"}'));
      await put(key, body);
    };
    await store.put('v1/private/secrets/encryption/1', Buffer.from(secretOf('kubeseed-1')));
    deployment.current = await deployment.publish(cluster);
    await deployment.deployWorkers();
    return deployment;
  }

  async publish(cluster) {
    const { spec, masters, workers } = planFor(cluster);
    const Revision = await this.revision(masters, this.current?.RollGuard.Revision);
    const ShapeGuard = shapeOf(spec);
    const RollGuard = {
      Revision,
      LaunchTemplateVersions: [Revision],
      Addresses: [],
      EtcdVersion: ShapeGuard.EtcdVersion,
      RetiredKeys: spec.encryption?.retiredKeys ?? [],
      WorkerJoins: admittedJoins(spec),
    };
    return { cluster, workers, ShapeGuard, RollGuard };
  }

  async revision(node, PhysicalResourceId) {
    const Seed = `s3://assets/${this.aws.outside.size}`;
    const files = node.files.filter(({ path }) => JUDGED.test(path));
    this.aws.outside.set(Seed, writeSeed({ kind: node.kind, leaves: node.leaves, units: node.units, files }));
    const ResourceProperties = { Seed, Slot: 'a', Values: new Proxy({}, { get: () => '10.0.0.4' }) };
    if (!PhysicalResourceId) await this.send('LiveFiles', { ResourceProperties });
    const request = { LogicalResourceId: node.kind, PhysicalResourceId, ResourceProperties };
    return (await this.send('Revision', request)).PhysicalResourceId;
  }

  send(type, request) {
    return handle({ RequestType: 'Update', ResourceType: `Custom::Kubeseed${type}`, ...request }, this.aws);
  }

  /** Gives back the guards' verdict. */
  async deployMasters(cluster) {
    const next = await this.publish(cluster);
    try {
      for (const type of ['ShapeGuard', 'RollGuard'])
        await this.send(type, { OldResourceProperties: this.current[type], ResourceProperties: next[type] });
    } catch ({ message }) {
      return message;
    }
    this.current = next;
    return ACCEPTED;
  }

  async deployWorkers() {
    const [old, [group]] = [this.workers, this.current.workers];
    this.workers = group && (await this.revision(group));
    if (old && old !== this.workers)
      await this.send('Revision', { RequestType: 'Delete', LogicalResourceId: 'workers', PhysicalResourceId: old });
  }

  async deploy(cluster) {
    const { refused } = judge(planFor(this.current.cluster), planFor(cluster));
    const verdict = await this.deployMasters(cluster);
    expect(refused.length > 0 ? `Refused; no master was touched. ${refused.join(' ')}` : ACCEPTED).toBe(verdict);
    // CloudFormation is told no more than this.
    expect(verdict.length).toBeLessThanOrEqual(800);
    await this.deployWorkers();
    return verdict;
  }
}

const verdictOn = async (before, after) => (await Deployment.of(before)).deploy(after);

async function expectAccepted(first, ...later) {
  const deployment = await Deployment.of(first);
  const verdicts = [];
  for (const cluster of later) verdicts.push(await deployment.deploy(cluster));
  expect(verdicts).toEqual(later.map(() => ACCEPTED));
}

const secretOf = (name) => Buffer.from(name.padEnd(32)).toString('base64');

/** Each entry reads `RESOURCES: PROVIDERS`, and a provider is `identity` or the name of a key. */
function encrypting(entries, ...retiredKeys) {
  const provider = (name) =>
    name === 'identity' ? { identity: {} } : { secretbox: { keys: [{ name, secret: secretOf(name) }] } };
  const resources = entries.split('; ').map((entry) => {
    const [names, providers] = entry.split(': ').map((list) => list.split(' '));
    return { resources: names, providers: providers.map(provider) };
  });
  return {
    encryption: { configFile: 'e', retiredKeys },
    sideFiles: { e: { apiVersion: 'apiserver.config.k8s.io/v1', kind: 'EncryptionConfiguration', resources } },
  };
}

test.each([
  [{ name: 'other' }, 'name'],
  [{ masters: { zones: ['us-east-1b', 'us-east-1c', 'us-east-1d'] } }, "The masters' network and zones"],
  [{ network: { vpcCidr: '10.1.0.0/16' } }, "The masters' network and zones"],
  [{ network: { serviceCidr: '100.72.0.0/13' } }, 'network.serviceCidr'],
  [{ network: { podCidr: '100.128.0.0/11' } }, 'network.podCidr'],
])('the change to %j is refused', async (change, field) => {
  expect(await verdictOn({}, change)).toContain(`${field} cannot change`);
});

describe('encryption', () => {
  test.each([
    ['a resource is dropped', 'secrets configmaps: a', 'secrets: a', /key a is dropped or changed for configmaps/],
    ['a resource is added', 'secrets: a', 'secrets configmaps: a', /identity is dropped for configmaps/],
    ['a resource is added at once', 'secrets: a', 'secrets configmaps: a identity', /a would write configmaps/],
    ['an identity that writes goes', 'secrets: identity a', 'secrets: a', /identity is dropped .* still writes/],
    ['an identity that once wrote goes', 'secrets: a identity', 'secrets: a', /identity is dropped .* once wrote/],
    ['identity writes at once', 'secrets: a', 'secrets: identity a', /identity would write secrets/],
    ['a key writes at once', 'secrets: a', 'secrets: b a', /b would write secrets/],
    ['two resources swap keys', 'secrets: a; pods: b', 'secrets: b; pods: a', /a is dropped or changed for secrets/],
    ['a wildcard takes in more', 'secrets: a', '*.: a', /identity is dropped for \*\. /],
    ['a wildcard narrows', '*.*: a', '*.: a', /a is dropped or changed for \*\.\* /],
    ['an exception comes before a wildcard', '*.*: a', 'jobs.batch: identity; *.*: a', /changed for jobs.batch/],
    ['an exception goes', '*.apps: identity; *.*: a', '*.*: a', /identity is dropped for \*\.apps/],
    ['a second entry writes first', 'secrets: a', 'secrets: b; secrets: a', /b would write secrets/],
    ['many resources are dropped', 'secrets pods nodes services endpoints events: a', 'secrets: a', /There is more/],
  ])('is refused, with the steps, when %s', async (_, before, after, fault) => {
    const verdict = await verdictOn(encrypting(before), encrypting(after));
    expect(verdict).toMatch(fault);
    expect(verdict).toMatch(/Take one step in each deploy.*retiredKeys/);
    expect(verdict).not.toContain(secretOf('a'));
  });

  test.each(['a', 'identity'])('cannot retire %s while it still writes', async (name) => {
    expect(await verdictOn(encrypting(`secrets: ${name} b`), encrypting('secrets: b', name))).toMatch('still writes');
  });

  test('cannot give a key another secret', async () => {
    const changed = encrypting('secrets: a');
    changed.sideFiles.e.resources[0].providers[0].secretbox.keys[0].secret = secretOf('other');
    expect(await verdictOn(encrypting('secrets: a'), changed)).toMatch('a is dropped or changed');
  });

  test('may be spelled in another way that means the same', async () => {
    const spellings = ['secrets: a b; *.: a b', '*.: a b', 'pods.: a; pods.: b; *.: a b', 'pods: a b; *.: a b'];
    await expectAccepted(...spellings.map((one) => encrypting(one)));
  });

  test('takes in a resource by the steps', async () => {
    await expectAccepted(
      encrypting('secrets: a'),
      encrypting('secrets: a; configmaps: identity a'),
      encrypting('secrets: a; configmaps: a identity'),
      encrypting('secrets configmaps: a', 'identity'),
    );
  });

  test('takes in every resource by the steps', async () => {
    await expectAccepted(
      encrypting('secrets: a'),
      encrypting('secrets: a; *.*: identity a'),
      encrypting('secrets: a; *.*: a identity'),
      encrypting('*.*: a', 'identity'),
    );
  });

  test('lets a resource go by the steps', async () => {
    await expectAccepted(
      encrypting('secrets configmaps: a'),
      encrypting('secrets: a; configmaps: a identity'),
      encrypting('secrets: a; configmaps: identity a'),
      encrypting('secrets: a', 'a'),
    );
  });

  test('replaces the generated key by the steps', async () => {
    await expectAccepted(
      {},
      encrypting('secrets: kubeseed-1 b'),
      encrypting('secrets: b kubeseed-1'),
      encrypting('secrets: b', 'kubeseed-1'),
    );
  });
});

describe('the issuer', () => {
  const [OLD, NEW] = ['https://kubernetes.default.svc.cluster.local', 'https://oidc.example.com'];
  const issuing = (issuer, ...extraIssuers) => ({ serviceAccounts: { issuer, extraIssuers } });
  const DOMAIN = { network: { clusterDomain: 'example.internal' } };

  test.each([
    ['is set', {}, issuing(NEW), OLD],
    ['goes back to its default', issuing(NEW, OLD), {}, NEW],
    ['follows the cluster domain', {}, DOMAIN, OLD],
    [
      'is kept, but not as an audience',
      {},
      { ...issuing(NEW), apiServer: { flags: { 'service-account-issuer': OLD } } },
      OLD,
    ],
  ])('is refused, with the steps, when it %s', async (_, before, after, kept) => {
    expect(await verdictOn(before, after)).toContain(`Keep ${kept} in serviceAccounts.extraIssuers`);
  });

  test('changes by the steps', async () => {
    await expectAccepted({}, issuing(NEW, OLD), issuing(NEW));
    await expectAccepted({}, issuing(OLD, NEW), issuing(NEW, OLD), issuing(NEW));
    await expectAccepted({}, { ...DOMAIN, ...issuing(undefined, OLD) }, DOMAIN);
  });

  test('may be kept through flags, or held while the cluster domain changes', async () => {
    const flags = { 'service-account-issuer': OLD, 'api-audiences': OLD };
    await expectAccepted({}, { ...issuing(NEW), apiServer: { flags } });
    await expectAccepted({}, { ...DOMAIN, ...issuing(OLD) });
  });

  test('has diff say which tokens a step can cost', () => {
    const cautions = (before, after) => judge(planFor(before), planFor(after)).cautions;
    expect(cautions({}, issuing(NEW, OLD))).toEqual([expect.stringContaining('extraIssuers first')]);
    expect(cautions(issuing(OLD, NEW), issuing(NEW, OLD))).toEqual([]);
    expect(cautions(issuing(NEW, OLD), issuing(NEW))).toEqual([expect.stringContaining(`depend on ${OLD}`)]);
  });
});

describe('the way in which workers join', () => {
  const joining = (authentication) => ({ ...WORKERS, authentication });
  const [IAM, TOKEN] = [joining({}), joining({ workerJoin: 'token' })];
  const WEBHOOK = joining({ webhook: { url: 'https://login.example.com' } });
  const TO_TOKEN = joining({ workerJoin: 'token', previousWorkerJoin: 'iam' });
  const TO_IAM = joining({ previousWorkerJoin: 'token' });

  describe.each([
    ['from iam to token', IAM, TO_TOKEN, TOKEN, 'iam'],
    ['from token to iam', TOKEN, TO_IAM, IAM, 'token'],
    ['by a new webhook', IAM, TO_TOKEN, WEBHOOK, 'iam'],
    ['by the end of a webhook', WEBHOOK, TO_IAM, IAM, 'token'],
  ])('%s', (_, before, between, after, join) => {
    const steps = `previousWorkerJoin: ${join}.`;

    test('cannot change at once', async () => {
      expect(await verdictOn(before, after)).toContain(steps);
    });

    test('changes by the steps', () => expectAccepted(before, between, after));

    test('cannot take the last step before the workers have been deployed', async () => {
      const deployment = await Deployment.of(before);
      expect(await deployment.deployMasters(between)).toBe(ACCEPTED);
      expect(await deployment.deployMasters(after)).toContain(steps);
    });

    test('changes at once where there are no workers', () => expectAccepted({ ...before, workers: [] }, after));

    test('is judged when the guard has the properties of version 0.1.0', async () => {
      const deployment = await Deployment.of(before);
      delete deployment.current.RollGuard.WorkerJoins;
      expect(await deployment.deploy(after)).toContain(steps);
      expect(await deployment.deploy({ ...before, apiServer: { flags: { v: '2' } } })).toBe(ACCEPTED);
    });
  });

  test.each([TO_TOKEN, TO_IAM])('is either of the two between the steps', (cluster) => {
    const { masters } = planFor(cluster);
    expect(flagsOf(masters)['enable-bootstrap-token-auth']).toBe('true');
    const mappings = masters.files
      .filter(({ live }) => live === 'iam-mappings')
      .map(({ path }) => textAt(masters, path));
    expect(mappings.join()).toContain('system:node:{{SessionName}}');
  });
});
