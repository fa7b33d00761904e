/** Each change is synthesized and put to the deploy's handler. What `kubeseed diff` foretold has to be what follows. */
import { Stack } from 'aws-cdk-lib';
import { WorkerGroup } from '../../lib';
import { assembledConfiguration } from '../../lib/cli/assembly';
import { siteIn } from '../../lib/cli/assembly/folder';
import { loadPlan } from '../../lib/cli/load';
import { compare } from '../../lib/cli/preview/compare';
import { configurationOf } from '../../lib/cli/preview/from-plan';
import { assemblyOf, fileAndAssembly } from '../support/cli';
import { DeployedAccount } from '../support/deployed';
import { controlPlane } from '../support/stacks';

const subnets = (letters) => [...letters].map((one) => ({ id: `subnet-${one}`, zone: `eu-west-1${one}` }));
const NETWORK = { vpcId: 'vpc-1', vpcCidr: '10.0.0.0/16', subnets: subnets('abc'), publicSubnets: subnets('abc') };
const BASE = { network: NETWORK, masters: { count: 1 }, apiServers: {}, workers: [{ name: 'general' }] };
const workers = (options) => ({ workers: [{ name: 'general', ...options }] });
const SLOTS = ['master-0', 'api-server', 'general'];

function outcomeOf(before, after) {
  return SLOTS.map((slot) => {
    if (before[slot].machine !== after[slot].machine) return 'replaced';
    return before[slot].revision === after[slot].revision ? 'nothing' : 'in place';
  });
}

const verdictsOf = ({ nodes }) => nodes.map(({ verdict }) => verdict);
const read = (assembly) => assembledConfiguration(siteIn(assembly, {}));

describe('of a cluster file', () => {
  const account = new DeployedAccount();
  let base, running;

  beforeAll(async () => {
    base = fileAndAssembly(BASE);
    running = await account.deploy(base.assembly);
  });

  test.each([
    [
      { backupRetention: '1d', certificateLifetime: '30d', terminationProtection: false, ...workers({ max: 5 }) },
      'nothing, nothing, nothing',
    ],
    [
      {
        authentication: { mapUsers: [{ userArn: 'arn:aws:iam::111122223333:user/a', username: 'a' }] },
        addons: { coreDns: { replicas: 3 } },
      },
      'nothing, nothing, nothing',
    ],
    [
      {
        endpoint: { extraNames: ['a.example.com'], allowedCidrs: ['192.0.2.0/24'] },
        masters: { count: 1, etcdVolumeGiB: 30 },
      },
      'nothing, nothing, nothing',
    ],
    [{ endpoint: { public: true, allowedCidrs: ['192.0.2.0/24'] } }, 'in place, replaced, nothing'],
    [{ endpoint: { drainTime: '60s' } }, 'in place, replaced, nothing'],
    [{ scheduler: { flags: { v: '2' } } }, 'in place, nothing, nothing'],
    [{ authentication: { workerJoin: 'token', previousWorkerJoin: 'iam' } }, 'in place, replaced, replaced'],
    [{ kubernetesVersion: '1.35.7' }, 'in place, replaced, replaced'],
    [{ addons: { podNetwork: 'none' } }, 'nothing, nothing, in place'],
    [{ files: [{ path: '/opt/a', content: 'a', nodes: ['general'] }] }, 'nothing, nothing, replaced'],
    [{ masters: { count: 1, rootVolumeGiB: 50 }, ...workers({ spot: true }) }, 'replaced, nothing, replaced'],
    [{ apiServers: { instanceType: 'm7i.xlarge' }, ...workers({ image: 'ami-1' }) }, 'nothing, replaced, replaced'],
    [workers({ ownRole: true }), 'nothing, nothing, replaced'],
    [workers({ zones: ['eu-west-1a'] }), 'nothing, nothing, replaced'],
    [workers({ instanceTypes: ['m7i.large', 'm6i.large'] }), 'nothing, nothing, replaced'],
    [{ masters: { count: 1, labels: { tier: 'a' } }, ...workers({ surgePercent: 50 }) }, 'in place, nothing, in place'],
    [{ tags: { team: 'a' } }, 'replaced, replaced, replaced'],
    [{ useKeyEverywhere: true }, 'replaced, replaced, replaced'],
    [{ bootTimeout: '20m' }, 'replaced, replaced, replaced'],
    [{ network: { ...NETWORK, subnets: subnets('abcd') } }, 'nothing, replaced, replaced'],
  ])('%j', async (change, expected) => {
    const next = fileAndAssembly({ ...BASE, ...change });
    const outcome = outcomeOf(running, await account.deploy(next.assembly));
    const ofFiles = compare(configurationOf(loadPlan(base.file)), configurationOf(loadPlan(next.file)));
    const ofAssemblies = compare(await read(base.assembly), await read(next.assembly));

    expect([outcome, verdictsOf(ofFiles), verdictsOf(ofAssemblies)].map((one) => one.join(', '))).toEqual(
      Array(3).fill(expected),
    );
    expect(ofAssemblies.changes).toEqual(ofFiles.changes);
  });
});

describe('of an app', () => {
  function app({ id = 'General', env, edit } = {}) {
    return assemblyOf((scope) => {
      const stack = new Stack(scope, 'Main', { env });
      const cluster = controlPlane({ network: NETWORK, masters: { count: 1 }, apiServers: {} }, stack);
      const group = new WorkerGroup(stack, id, { controlPlane: cluster, name: 'general' });
      edit?.(group.node.findChild('LaunchTemplate'));
    });
  }

  test.each([
    [
      'an escape hatch',
      { edit: (template) => template.addPropertyOverride('LaunchTemplateData.KeyName', 'a') },
      'replaced',
    ],
    ['a renamed construct', { id: 'Renamed' }, 'replaced'],
    ['an env that spells out the region', { env: { account: '111122223333', region: 'eu-west-1' } }, 'nothing'],
  ])('with %s', async (_, change, expected) => {
    const [account, before, after] = [new DeployedAccount(), app(), app(change)];
    const outcome = outcomeOf(await account.deploy(before), await account.deploy(after));
    expect([outcome, verdictsOf(compare(await read(before), await read(after)))]).toEqual(
      Array(2).fill(['nothing', 'nothing', expected]),
    );
  });
});
