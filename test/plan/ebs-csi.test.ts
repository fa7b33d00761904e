import { resourceTags } from '../../lib/rehearsal/aws/policies';
import { addonsOf, VALUES } from '../support/addons';
import { groupsIn, placesOf } from '../support/node-kinds';
import { expectFindings } from '../support/projects';

const on = (more = {}, options = {}) => ({ addons: { ebsCsi: { enabled: true, ...options } }, ...more });
const containersOf = (workload) => workload.spec.template.spec.containers;

const addons = addonsOf(on());
const controller = addons.object('Deployment', 'ebs-csi-controller');

test('it is off unless asked for', () => {
  expect(addons.names).toContain('ebs-csi');
  expect(addonsOf({}).names).not.toContain('ebs-csi');
  expect(addonsOf(on({}, { enabled: false })).names).not.toContain('ebs-csi');
});

test("a claim gets an encrypted gp3 volume in its pod's zone, which can grow", () => {
  expect(addons.object('StorageClass', 'gp3')).toMatchObject({
    metadata: { annotations: { 'storageclass.kubernetes.io/is-default-class': 'true' } },
    provisioner: addons.object('CSIDriver', 'ebs.csi.aws.com').metadata.name,
    parameters: { type: 'gp3', encrypted: 'true' },
    volumeBindingMode: 'WaitForFirstConsumer',
    allowVolumeExpansion: true,
  });
});

test('neither plugin needs the metadata service, and only the controller has a role', () => {
  const [[central], [local]] = [controller, addons.object('DaemonSet', 'ebs-csi-node')].map(containersOf);
  expect(central.args[0]).toBe('controller');
  expect(central.env).toContainEqual({ name: 'AWS_REGION', value: 'eu-west-1' });
  expect(central.env).toContainEqual({ name: 'AWS_ROLE_ARN', value: expect.stringMatching(/ebs-csi-controller$/) });
  expect(local.args).toContain('--metadata-sources=kubernetes');
  expect(local.env.map(({ name }) => name)).not.toContain('AWS_ROLE_ARN');
});

test('the controller needs no worker, and the plugin that mounts stays away from etcd', () => {
  expect(placesOf(controller)).toEqual(['masters']);
  expect(placesOf(addons.object('DaemonSet', 'ebs-csi-node'))).toEqual(['workers']);
  expect(controller.spec.replicas).toBe(2);
  expect(addonsOf(on({ masters: { count: 1 } })).object('Deployment', 'ebs-csi-controller').spec.replicas).toBe(1);
});

test('on 1.33 no sidecar waits for the API of VolumeAttributesClass', () => {
  const gates = (kubernetesVersion) =>
    JSON.stringify(addonsOf(on({ kubernetesVersion })).objects).match(/(?<=VolumeAttributesClass=)\w+/g);
  expect(gates('1.33.4')).toEqual(['false', 'false']);
  expect(gates('1.34.3')).toEqual(['true', 'true']);
});

test("it follows kubelet's folder, the user's registry and the user's flags", () => {
  const more = { kubelet: { flags: { 'root-dir': '/data/kubelet/' } }, artifacts: { imageRegistry: 'example.com/m' } };
  const { object } = addonsOf(on(more, { flags: { 'extra-tags': 'team=blue' } }));
  const [central, local] = [object('Deployment', 'ebs-csi-controller'), object('DaemonSet', 'ebs-csi-node')];
  expect(JSON.stringify(local)).toContain('=/data/kubelet/plugins/ebs.csi.aws.com/csi.sock');
  expect(JSON.stringify(local)).not.toContain('/var/lib/kubelet');
  for (const { image } of [central, local].flatMap(containersOf)) expect(image).toMatch(/^example\.com\/m\//);
  expect(containersOf(central)[0].args).toContain('--extra-tags=team=blue');
});

describe('its role', () => {
  const OWNER = 'ebs.csi.aws.com/cluster-name';
  const CHANGES = ['AttachVolume', 'DetachVolume', 'ModifyVolume', 'DeleteVolume', 'CreateTags', 'DeleteTags'];
  const VOLUME = 'arn:aws:ec2:eu-west-1:111122223333:volume/vol-1';
  const INSTANCE = 'arn:aws:ec2:eu-west-1:111122223333:instance/i-1';

  const allows = (action, resource, context) => addons.allows('ebs-csi-controller', `ec2:${action}`, resource, context);
  /** What the driver puts on a volume, given its `--k8s-tag-cluster-id`. */
  const tagsFor = (id) => ({
    CSIVolumeName: 'pvc-1',
    'ebs.csi.aws.com/cluster': 'true',
    [`kubernetes.io/cluster/${id}`]: 'owned',
    [OWNER]: id,
  });
  const ours = tagsFor(/--k8s-tag-cluster-id=(\S+)/.exec(containersOf(controller)[0].args.join(' '))[1]);
  const asking = (tags) => ({
    ...Object.fromEntries(Object.entries(tags).map(([key, value]) => [`aws:RequestTag/${key}`, value])),
    'aws:TagKeys': Object.keys(tags),
  });

  test.each(['AvailabilityZones', 'Instances', 'InstanceTypes', 'Volumes', 'VolumesModifications', 'VolumeStatus'])(
    'may describe %s',
    (what) => expect(allows(`Describe${what}`, '*', {})).toBe(true),
  );

  test("creates volumes only with this cluster's tag", () => {
    expect(allows('CreateVolume', VOLUME, asking(ours))).toBe(true);
    expect(allows('CreateTags', VOLUME, { ...asking(ours), 'ec2:CreateAction': 'CreateVolume' })).toBe(true);
    expect(allows('CreateVolume', VOLUME, asking(tagsFor('other')))).toBe(false);
    expect(allows('CreateVolume', VOLUME, {})).toBe(false);
  });

  test.each(CHANGES)('may %s on its own volumes, and not on those of another cluster or region', (action) => {
    const request = asking({ team: 'blue' });
    expect(allows(action, VOLUME, { ...request, ...resourceTags(ours) })).toBe(true);
    expect(allows(action, VOLUME, { ...request, ...resourceTags(tagsFor('other')) })).toBe(false);
    expect(allows(action, VOLUME.replace('eu-west', 'us-east'), { ...request, ...resourceTags(ours) })).toBe(false);
  });

  test.each([...CHANGES, 'CreateSnapshot', 'CreateSnapshots', 'CopyVolumes', 'ModifyVolumeAttribute'])(
    "may not %s on an etcd volume, whatever tags it asks for, and even if that has the cluster's tag",
    (action) => {
      const etcd = resourceTags({ Name: 'demo-master-0-etcd', 'kubernetes.io/cluster/demo': 'owned' });
      for (const tags of [ours, { team: 'blue' }])
        expect(allows(action, VOLUME, { ...etcd, ...asking(tags) })).toBe(false);
    },
  );

  test('cannot give a volume away, or take all its tags off', () => {
    expect(allows('CreateTags', VOLUME, { ...resourceTags(ours), ...asking({ [OWNER]: 'other' }) })).toBe(false);
    expect(allows('DeleteTags', VOLUME, { ...resourceTags(ours), 'aws:TagKeys': [OWNER] })).toBe(false);
    expect(allows('DeleteTags', VOLUME, resourceTags(ours))).toBe(false);
  });

  test.each(['AttachVolume', 'DetachVolume'])("may %s only on this cluster's workers", (action) => {
    const [own, other] = ['demo', 'other'].map((name) => groupsIn(name, { ofInstances: true }));
    const answers = [own.workers, own.masters, own.apiServers, other.workers].map((tags) =>
      allows(action, INSTANCE, tags),
    );
    expect(answers).toEqual([true, false, false, false]);
    expect(allows('CreateTags', INSTANCE, { ...own.masters, ...asking({ 'kubeseed/worker-group': 'a' }) })).toBe(false);
  });

  test("can use neither a snapshot nor the cluster's key", () => {
    expect(allows('CreateVolume', 'arn:aws:ec2:eu-west-1::snapshot/snap-1', asking(ours))).toBe(false);
    for (const action of ['Decrypt', 'CreateGrant', 'GenerateDataKeyWithoutPlaintext'])
      expect(addons.allows('ebs-csi-controller', `kms:${action}`, VALUES.key)).toBe(false);
  });
});

const noController = { cloudController: { enabled: false } };

expectFindings([
  ['the switch alone gives no finding', on({ workers: [{ name: 'general' }] })],
  ['it needs a cloud controller', on(noController), {}, /^error keys-conflict: .*cloudController.enabled/],
  ["which may be the user's own", on({ ...noController, kubelet: { flags: { 'cloud-provider': 'external' } } })],
  ['it needs roles for pods', on({ serviceAccounts: { iamRoles: false } }), {}, /^error keys-conflict: .*iamRoles/],
  [
    "another cluster's ID is refused",
    on({}, { flags: { 'k8s-tag-cluster-id': 'other' } }),
    {},
    /^error flag-refused: .*--k8s-tag-cluster-id/,
  ],
  [
    'a start-up taint that nothing would remove is a warning',
    on({ workers: [{ name: 'general', taints: ['ebs.csi.aws.com/agent-not-ready:NoExecute'] }] }),
    {},
    /^warning setting-doubtful: .*agent-not-ready/,
  ],
]);
