import { type ITaggable, type CfnTag, Lazy, TagManager, Tags, TagType } from 'aws-cdk-lib';
import { Construct } from 'constructs';
import type { ClusterSpec } from '../spec/cluster-spec';

/** Puts the cluster's `tags` on one of its constructs, which may be in any stack. */
export function addClusterTags(scope: Construct, { tags = {} }: ClusterSpec): void {
  for (const [key, value] of Object.entries(tags)) Tags.of(scope).add(key, value);
}

/** What a launch template can tag, by CloudFormation's name for it. */
const RESOURCE_TYPES = {
  'launch-template': 'AWS::EC2::LaunchTemplate',
  volume: 'AWS::EC2::Volume',
  'network-interface': 'AWS::EC2::NetworkInterface',
};

type Tagged = keyof typeof RESOURCE_TYPES;

/**
 * A stand-in for something that is no resource of the stack, such as a root volume, so that `Tags.of()` reaches that
 * too.
 */
class TagCollector extends Construct implements ITaggable {
  readonly tags: TagManager;

  constructor(
    scope: Construct,
    readonly resourceType: Tagged,
  ) {
    super(scope, `Tags of ${resourceType}`);
    // This type keeps `applyToLaunchedInstances`.
    this.tags = new TagManager(TagType.AUTOSCALING_GROUP, RESOURCE_TYPES[resourceType]);
  }

  get specification() {
    const all = (this.tags.renderTags() ?? []) as (CfnTag & { propagateAtLaunch: boolean })[];
    const meant = all.filter(({ propagateAtLaunch }) => propagateAtLaunch || this.resourceType === 'launch-template');
    const tags = meant.map(({ key, value }) => ({ key, value }));
    return tags.length > 0 ? [{ resourceType: this.resourceType, tags }] : [];
  }
}

/** A launch template's tag specifications, with the tags that `scope` has once the app is complete. Absent without any. */
export function tagSpecifications(scope: Construct, ...types: Tagged[]) {
  const collectors = types.map((type) => new TagCollector(scope, type));
  const produce = () => collectors.flatMap(({ specification }) => specification);
  return Lazy.uncachedAny({ produce }, { omitEmptyArray: true });
}
