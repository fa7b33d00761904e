import { randomBytes } from 'node:crypto';
import { constants, truncateSync, writeFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { required } from '../../required';
import type { Harshness } from '../harshness';
import { Guest } from '../machine/guest';
import type { MachineImage } from '../machine/machine-image';
import type { Network } from '../machine/network';
import { run, until } from '../processes';
import { ACCOUNT, REGION } from '../site';
import type { Iam } from './iam';
import type { TemplateReference } from './launch-templates';
import { resourceTags } from './policies';
import { AwsError, type Call, listed, type Operations } from './protocol';

export const ROOT_DEVICE = '/dev/sda1';
export const INTERFACE_IN_USE = 'InvalidNetworkInterface.InUse';

export interface Placement {
  /** A subnet that no stack made has none. */
  readonly zone?: string;
  readonly address: string;
  readonly vpcCidr: string;
  readonly subnetId?: string;
  /** An existing interface brings its own security groups. */
  readonly interfaceId?: string;
  readonly groupIds?: readonly string[];
  /** Without it, the subnet decides. */
  readonly hasPublicAddress?: boolean;
}

export interface LaunchRequest extends Placement {
  readonly zone: string;
  readonly imageId: string;
  readonly roleArn: string;
  readonly userData: string;
  readonly tags: Readonly<Record<string, string>>;
  /** What a group made the request from. Its version is a number. */
  readonly launchTemplate?: TemplateReference;
}

export interface Instance extends LaunchRequest {
  readonly id: string;
  readonly guest: Guest;
  /** Its group has decided to let it go. */
  terminating?: boolean;
}

export interface Volume {
  readonly zone: string;
  readonly keyArn?: string;
  readonly device: string;
  attachedTo?: string;
}

export function newId(prefix: string): string {
  return `${prefix}-0${randomBytes(8).toString('hex')}`;
}

/** EC2: instances are guests, and volumes are loop devices. */
export class Ec2 {
  readonly images = new Map<string, MachineImage>();
  readonly volumes = new Map<string, Volume>();
  readonly instances: Instance[] = [];
  /** How long each ordinary shutdown took. */
  readonly shutdownSeconds: number[] = [];
  /** Lets a test change what is about to be launched. */
  beforeLaunch = (request: LaunchRequest): LaunchRequest | Promise<LaunchRequest> => request;
  /** When the last instance on each fixed interface ended, in milliseconds since 1970. */
  private readonly vacatedAt = new Map<string, number>();
  private isStopped = false;

  constructor(
    private readonly iam: Iam,
    private readonly network: Network,
    private readonly folder: string,
    private readonly harshness: Harshness,
  ) {}

  registerImage(image: MachineImage): string {
    const id = newId('ami');
    this.images.set(id, image);
    return id;
  }

  async createVolume(zone: string, sizeGiB: number, keyArn?: string): Promise<string> {
    const id = newId('vol');
    const file = join(this.folder, id);
    writeFileSync(file, '');
    truncateSync(file, sizeGiB * 2 ** 30);
    this.volumes.set(id, { zone, keyArn, device: (await run(['losetup', '--find', '--show', file])).trim() });
    return id;
  }

  async growVolume(id: string, sizeGiB: number): Promise<void> {
    truncateSync(join(this.folder, id), sizeGiB * 2 ** 30);
    await run(['losetup', '--set-capacity', required(this.volumes.get(id), `The volume ${id}`).device]);
  }

  async wipeVolume({ device }: Volume): Promise<void> {
    // A dead guest's file system is unmounted a moment later, and writes as it goes.
    await until('the volume to be let go', () =>
      open(device, constants.O_EXCL).then((file) => file.close().then(() => true)),
    );
    await run(['blkdiscard', '--force', device]);
  }

  nameOf(instanceId: string): string {
    return this.instances.find(({ id }) => id === instanceId)?.tags.Name ?? instanceId;
  }

  async launch(given: LaunchRequest): Promise<Instance> {
    // A test's hook is to see a launch once, however often a group has to try it.
    this.refuseInUse(given);
    const request = await this.beforeLaunch(given);
    if (this.isStopped) throw new Error('The rehearsal has stopped');
    const { imageId, address, vpcCidr, userData } = request;
    const image = this.images.get(imageId);
    if (!image) throw new AwsError('InvalidAMIID.NotFound', `The image id '${imageId}' does not exist`);
    if (Buffer.byteLength(userData) > 16_384)
      throw new AwsError('InvalidParameterValue', 'User data is limited to 16384 bytes');
    this.refuseInUse(request);

    const id = newId('i');
    const guest = new Guest({ folder: join(this.folder, id), image, network: this.network, address, vpcCidr });
    const instance = { ...request, id, guest };
    this.instances.push(instance);
    await guest.powerOn();
    return instance;
  }

  /** Terminates an instance after asking it to power off, and giving it a while. */
  async shutDown(instance: Instance): Promise<void> {
    const started = Date.now();
    await Promise.race([
      instance.guest.shutDown(),
      sleep(this.harshness.shutdownSeconds * 1000, undefined, { ref: false }),
    ]);
    this.shutdownSeconds.push((Date.now() - started) / 1000);
    await this.terminate(instance);
  }

  async terminate(instance: Instance): Promise<void> {
    await instance.guest.powerOff();
    if (!this.instances.includes(instance)) return;
    this.instances.splice(this.instances.indexOf(instance), 1);
    if (instance.interfaceId) this.vacatedAt.set(instance.interfaceId, Date.now());
    for (const volume of this.volumes.values()) if (volume.attachedTo === instance.id) volume.attachedTo = undefined;
  }

  /** Waits until an interface whose instance has ended is free. */
  async released(interfaceId: string): Promise<void> {
    while (this.lingers(interfaceId) && !this.isStopped) await sleep(100);
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    for (const instance of [...this.instances]) await this.terminate(instance);
    for (const { device } of this.volumes.values()) await run(['losetup', '--detach', device]);
  }

  readonly operations: Operations = {
    AttachVolume: (call) => this.attachVolume(call),

    DescribeImages: (call) => {
      this.iam.require(call.caller, 'ec2:DescribeImages', '*');
      const [imageId = ''] = listed(call, 'ImageId.N');
      if (!this.images.has(imageId))
        throw new AwsError('InvalidAMIID.NotFound', `The image id '${imageId}' does not exist`);
      return { imagesSet: { item: { imageId, architecture: 'x86_64', rootDeviceName: ROOT_DEVICE } } };
    },

    DescribeInstanceTypeOfferings: (call) => {
      this.iam.require(call.caller, 'ec2:DescribeInstanceTypeOfferings', '*');
      const zones = listed(call, `Filter.${listed(call, 'Filter.N.Name').indexOf('location') + 1}.Value.N`);
      return { instanceTypeOfferingSet: { item: zones.map((location) => ({ location })) } };
    },

    DescribeInstances: (call) => {
      this.iam.require(call.caller, 'ec2:DescribeInstances', '*');
      const filters = listed(call, 'Filter.N.Name').map((name, index) => ({
        name,
        values: listed(call, `Filter.${index + 1}.Value.N`),
      }));
      const found = this.instances.filter((instance) =>
        filters.every(({ name, values }) => filterValues(instance, name).some((value) => values.includes(value))),
      );
      const item = found.map(({ id, address, tags }) => ({
        instanceId: id,
        privateIpAddress: address,
        tagSet: { item: Object.entries(tags).map(([key, value]) => ({ key, value })) },
      }));
      return { reservationSet: { item: item.map((one) => ({ instancesSet: { item: one } })) } };
    },
  };

  private lingers(interfaceId: string): boolean {
    const vacatedAt = this.vacatedAt.get(interfaceId);
    return vacatedAt !== undefined && Date.now() - vacatedAt < this.harshness.interfaceLingerSeconds * 1000;
  }

  private refuseInUse({ address, interfaceId }: Placement): void {
    if (this.instances.some((one) => one.address === address) || (interfaceId && this.lingers(interfaceId)))
      throw new AwsError(INTERFACE_IN_USE, `${interfaceId ?? address} is in use`);
  }

  private async attachVolume({ caller, parameters: { VolumeId = '', InstanceId = '' } }: Call): Promise<object> {
    const volume = this.volumes.get(VolumeId);
    const instance = this.instances.find(({ id }) => id === InstanceId);
    if (!volume || !instance)
      throw new AwsError('InvalidVolume.NotFound', `${VolumeId} or ${InstanceId} does not exist`);

    const arn = (resource: string) => `arn:aws:ec2:${REGION}:${ACCOUNT}:${resource}`;
    this.iam.require(caller, 'ec2:AttachVolume', arn(`volume/${VolumeId}`));
    this.iam.require(caller, 'ec2:AttachVolume', arn(`instance/${InstanceId}`), resourceTags(instance.tags));
    if (volume.keyArn) {
      const context = { 'kms:ViaService': `ec2.${REGION}.amazonaws.com`, 'kms:GrantIsForAWSResource': 'true' };
      this.iam.require(caller, 'kms:CreateGrant', volume.keyArn, context);
    }
    if (volume.zone !== instance.zone)
      throw new AwsError('InvalidVolume.ZoneMismatch', `${VolumeId} is in ${volume.zone}`);
    if (volume.attachedTo) throw new AwsError('VolumeInUse', `${VolumeId} is already attached to an instance`);

    volume.attachedTo = InstanceId;
    await instance.guest.attach(
      `/dev/disk/by-id/nvme-Amazon_Elastic_Block_Store_${VolumeId.replace('-', '')}`,
      volume.device,
    );
    return { volumeId: VolumeId, instanceId: InstanceId, status: 'attaching' };
  }
}

function filterValues({ id, tags }: Instance, filter: string): string[] {
  const values = { 'instance-id': [id], 'instance-state-name': ['running'], 'tag-key': Object.keys(tags) }[filter];
  if (!values) throw new AwsError('InvalidParameterValue', `The filter '${filter}' is invalid`);
  return values;
}
