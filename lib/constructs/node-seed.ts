import { AspectPriority, Aspects, type RemovalPolicy } from 'aws-cdk-lib';
import type * as autoscaling from 'aws-cdk-lib/aws-autoscaling';
import type * as ec2 from 'aws-cdk-lib/aws-ec2';
import type * as kms from 'aws-cdk-lib/aws-kms';
import type * as s3 from 'aws-cdk-lib/aws-s3';
import { Construct } from 'constructs';
import { checkSeed } from '../checks';
import { SEED_KIND, type SeedRequest } from '../plan/plan-seed';
import { boothook } from '../plan/user-data';
import { PATHS } from '../protocol/conventions';
import { secondsOf } from '../spec/durations';
import type { IamAuthenticatorOptions, SeedOptions } from '../spec/options';
import { acceptedPlan } from './findings';
import { checkLimitsAtSynth } from './limits';
import { addOutline } from './outline';
import { nodeSeedWords } from './prop-names';
import { withRoleArns } from './role-objects';
import { SeedAsset } from './seed-asset';
import { SeedStore } from './seed-store';
import { SeedTarget } from './seed-target';
import { UserTokens } from './user-tokens';

export interface NodeSeedProps extends SeedOptions {
  /**
   * The group to seed. Its update policy decides what a changed seed does to running instances.
   * @default - `launchTemplate` is seeded
   */
  readonly autoScalingGroup?: autoscaling.AutoScalingGroup;

  /**
   * The launch template to seed. It needs a role.
   * @default - `autoScalingGroup` is seeded
   */
  readonly launchTemplate?: ec2.LaunchTemplate;

  /**
   * The key of the store.
   * @default - a new key
   */
  readonly encryptionKey?: kms.IKey;

  /**
   * What becomes of the store and its key when they leave the stack.
   * @default RemovalPolicy.RETAIN
   */
  readonly removalPolicy?: RemovalPolicy;

  /**
   * The folder that local file names are relative to.
   * @default - the working directory
   */
  readonly baseDirectory?: string;
}

/** The `apiServer` section of a kubeadm v1beta4 ClusterConfiguration. */
export interface KubeadmSettings {
  readonly extraArgs: KubeadmArgument[];
  readonly extraVolumes: KubeadmVolume[];
}

export interface KubeadmArgument {
  readonly name: string;
  readonly value: string;
}

export interface KubeadmVolume {
  readonly name: string;
  readonly hostPath: string;
  readonly mountPath: string;
  readonly readOnly: boolean;
  readonly pathType: string;
}

/** Puts files on the instances of a group of your own, and holds kubelet back until they are there. */
export class NodeSeed extends Construct {
  /** The store. */
  readonly bucket: s3.IBucket;

  private readonly store: SeedStore;
  private readonly target: SeedTarget;
  private request: SeedRequest;
  private reword = nodeSeedWords();

  constructor(scope: Construct, id: string, props: NodeSeedProps) {
    super(scope, id);
    const { autoScalingGroup, launchTemplate, encryptionKey, removalPolicy, baseDirectory = '.', ...options } = props;
    const owner = autoScalingGroup ?? launchTemplate;
    if (!owner || (autoScalingGroup && launchTemplate)) {
      throw new Error(`${this.node.path} needs exactly one of autoScalingGroup and launchTemplate.`);
    }

    this.request = options;
    this.target = new SeedTarget(owner);
    this.store = new SeedStore(this, 'Store', { encryptionKey, removalPolicy });
    this.store.grantBoot(this.target.role, SEED_KIND);
    this.bucket = this.store.bucket;

    // The seed is complete only at synth, since the authenticator may be added until then.
    const visit = (node: Construct) => {
      if (node === this && !this.node.tryFindChild('Seed')) this.publish(baseDirectory, encryptionKey);
    };
    Aspects.of(this).add({ visit }, { priority: AspectPriority.MUTATING });
    checkLimitsAtSynth(this, { acknowledged: options.acknowledge, elsewhere: () => this.target.usages() });
  }

  /**
   * Seeds aws-iam-authenticator as a static pod, with a long-lived certificate from a CA of its own and the API
   * server's kubeconfig for it. Gives back what kubeadm needs to use them.
   */
  addIamAuthenticator(options: IamAuthenticatorOptions): KubeadmSettings {
    if (this.request.authenticator) throw new Error(`${this.node.path} already has an IAM authenticator.`);
    this.request = { ...this.request, authenticator: withRoleArns(options, `${this.node.path} addIamAuthenticator()`) };
    this.reword = nodeSeedWords(options.mapRoles);
    const path = PATHS.webhookKubeconfig;
    return {
      extraArgs: [{ name: 'authentication-token-webhook-config-file', value: path }],
      extraVolumes: [{ name: 'authn-config', hostPath: path, mountPath: path, readOnly: true, pathType: 'File' }],
    };
  }

  private publish(baseDirectory: string, encryptionKey?: kms.IKey): void {
    const tokens = new UserTokens();
    const verdict = checkSeed(tokens.extract(this.request), baseDirectory);
    const plan = acceptedPlan(verdict, (one) => ({ ...this.reword(one), owner: this }));
    const seed = new SeedAsset(this, 'Seed', { store: this.store, plan, tokens }).publish(this, 'any', {});

    const { gatedUnits = ['kubelet.service'] } = this.request;
    this.target.prepend(boothook({ ...seed.settings, gatedUnits, bootSeconds: secondsOf('bootTimeout') }));
    this.target.resource.node.addDependency(this.store.bucket, ...seed.liveFiles);
    const options = { ...this.request, gatedUnits, encryptionKey: encryptionKey?.keyArn };
    addOutline(this, { options, plans: [plan], bearer: seed.revision });
  }
}
