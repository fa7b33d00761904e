import { AspectPriority, Aspects, Lazy, type RemovalPolicy, Stack } from 'aws-cdk-lib';
import type * as autoscaling from 'aws-cdk-lib/aws-autoscaling';
import type * as ec2 from 'aws-cdk-lib/aws-ec2';
import * as iam from 'aws-cdk-lib/aws-iam';
import type * as kms from 'aws-cdk-lib/aws-kms';
import type * as s3 from 'aws-cdk-lib/aws-s3';
import { Construct } from 'constructs';
import { checkSeed } from '../checks';
import { SEED_KIND, type SeedRequest } from '../plan/plan-seed';
import { boothook, combineUserData } from '../plan/user-data';
import { PATHS } from '../protocol/conventions';
import { secondsOf } from '../spec/durations';
import type { IamAuthenticatorOptions, SeedOptions } from '../spec/options';
import { readableBy } from '../store/keys';
import { AnyStackPrincipal } from './any-stack-principal';
import { expectSupportedCdk } from './cdk-version';
import { acceptedPlan } from './findings';
import { checkLimitsAtSynth } from './limits';
import { addOutline } from './outline';
import { attachPolicy } from './policy';
import { nodeSeedWords } from './prop-names';
import { withRoleArns } from './role-objects';
import { SeedAsset } from './seed-asset';
import { SeedStore } from './seed-store';
import { SeedTarget } from './seed-target';
import { confineRole, denyClusterSecrets, grantAccess } from './store-access';
import { UserTokens } from './user-tokens';

export interface NodeSeedProps extends SeedOptions {
  /**
   * The group to seed. Its update policy decides what a changed seed does to running instances.
   * @default - `launchTemplate` is seeded; without either, use `userData` and `grantBoot`
   */
  readonly autoScalingGroup?: autoscaling.AutoScalingGroup;

  /**
   * The launch template to seed. It needs a role.
   * @default - `autoScalingGroup` is seeded; without either, use `userData` and `grantBoot`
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
  /** The whole user data, not yet in base64, for a group that is defined elsewhere. Its role needs `grantBoot`. */
  readonly userData = Lazy.uncachedString({ produce: () => this.hook });

  private readonly store: SeedStore;
  private readonly target?: SeedTarget;
  private readonly readers = new Set<iam.IRole>();
  private hook?: string;
  private request: SeedRequest;
  private reword = nodeSeedWords();

  constructor(scope: Construct, id: string, props: NodeSeedProps) {
    super(scope, id);
    expectSupportedCdk();
    const { autoScalingGroup, launchTemplate, encryptionKey, removalPolicy, baseDirectory = '.', ...options } = props;
    const owner = autoScalingGroup ?? launchTemplate;
    if (autoScalingGroup && launchTemplate)
      throw new Error(`${this.node.path} has autoScalingGroup and launchTemplate. Keep one.`);

    this.request = options;
    this.target = owner && new SeedTarget(owner);
    this.store = new SeedStore(this, 'Store', { encryptionKey, removalPolicy });
    if (this.target) this.grantBoot(this.target.role);
    this.bucket = this.store.bucket;

    // The seed is complete only at synth, since the authenticator may be added until then.
    const visit = (node: Construct) => {
      if (node === this && !this.node.tryFindChild('Seed')) this.publish(baseDirectory, encryptionKey);
    };
    Aspects.of(this).add({ visit }, { priority: AspectPriority.MUTATING });
    checkLimitsAtSynth(this, { acknowledged: options.acknowledge, elsewhere: () => this.target?.usages() ?? [] });
    const wayOut = 'Give it autoScalingGroup or launchTemplate, or call grantBoot() with the role of your instances.';
    this.node.addValidation({
      validate: () => (this.readers.size > 0 ? [] : [`No role can read this seed. ${wayOut}`]),
    });
  }

  /** `userData`, followed by user data of your own in any form that cloud-init reads. */
  userDataBefore(own: string): string {
    return combineUserData(this.userData, own);
  }

  /** Lets the instances of a role read the seed, and keeps them from the store's keys. The role may be in any stack. */
  grantBoot(role: iam.IRole): void {
    if (this.readers.has(role)) return;
    this.readers.add(role);
    const { store } = this;
    const access = { read: readableBy(SEED_KIND), write: [] };
    if (role === this.target?.role || (role instanceof iam.Role && Stack.of(role) === Stack.of(this))) {
      grantAccess(store, role, access);
      return confineRole(store, role, access);
    }
    const grantee =
      role instanceof iam.Role
        ? new AnyStackPrincipal(role, role)
        : attachPolicy(this, `Reader${this.readers.size}`, role);
    grantAccess(store, grantee, access);
    denyClusterSecrets(store, grantee);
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
    this.hook = boothook({ ...seed.settings, gatedUnits, bootSeconds: secondsOf('bootTimeout') });
    this.target?.prepend(this.hook);
    this.target?.resource.node.addDependency(this.store.bucket, ...seed.liveFiles);
    const options = { ...this.request, gatedUnits, encryptionKey: encryptionKey?.keyArn };
    addOutline(this, { options, plans: [plan], bearer: seed.revision });
  }
}
