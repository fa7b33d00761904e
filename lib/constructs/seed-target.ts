import { type CfnResource, Fn, Lazy } from 'aws-cdk-lib';
import * as autoscaling from 'aws-cdk-lib/aws-autoscaling';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import type * as iam from 'aws-cdk-lib/aws-iam';
import type { IConstruct } from 'constructs';
import type { Usage } from '../checks/aws-limits';
import { combineUserData } from '../plan/user-data';
import { usagesOf, userDataUsage } from './limits';

/** A launch template or launch configuration of the user's, whose user data a seed goes in front of. */
export class SeedTarget {
  private static readonly seeded = new WeakSet<CfnResource>();

  readonly resource: ec2.CfnLaunchTemplate | autoscaling.CfnLaunchConfiguration;
  private userData?: string;

  constructor(private readonly owner: autoscaling.AutoScalingGroup | ec2.LaunchTemplate) {
    const resource = owner.node
      .findAll()
      .find((child) => child instanceof ec2.CfnLaunchTemplate || child instanceof autoscaling.CfnLaunchConfiguration);
    if (!resource) {
      const ofThisApp =
        owner instanceof autoscaling.AutoScalingGroup
          ? 'If this app makes that, pass it as launchTemplate. Otherwise leave'
          : 'Leave';
      const wayOut = `${ofThisApp} the prop out, give the template the seed's userData, and call grantBoot() with its role`;
      throw new Error(
        `The launch template of ${owner.node.path} is made elsewhere, so its user data cannot be set here. ${wayOut}.`,
      );
    }
    if (SeedTarget.seeded.has(resource))
      throw new Error(`${owner.node.path} already has a NodeSeed. Give that one all the files.`);
    SeedTarget.seeded.add(resource);
    this.resource = resource;
  }

  get role(): iam.IRole {
    if (!this.owner.role)
      throw new Error(`${this.owner.node.path} has no role with which to read its seed. Give it one.`);
    return this.owner.role;
  }

  prepend(boothook: string): void {
    // Lazily, because commands may still be added to the user's own part.
    const combined = () => {
      const existing = this.owner.userData?.render();
      return existing ? combineUserData(boothook, existing) : boothook;
    };
    const path = this.resource instanceof ec2.CfnLaunchTemplate ? 'LaunchTemplateData.UserData' : 'UserData';
    this.userData = Fn.base64(Lazy.uncachedString({ produce: combined }));
    this.resource.addPropertyOverride(path, this.userData);
  }

  /** How much of AWS's limits is taken where a seed adds something: in the user data, and on the role. */
  usages(): [IConstruct, Usage[]][] {
    const role = this.role.node.defaultChild;
    return [
      [this.resource, [userDataUsage(this.resource, this.userData)]],
      [this.role, role ? usagesOf(role) : []],
    ];
  }
}
