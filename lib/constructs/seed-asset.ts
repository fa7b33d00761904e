import { type CustomResource, Stack } from 'aws-cdk-lib';
import { Asset } from 'aws-cdk-lib/aws-s3-assets';
import { Construct } from 'constructs';
import type { NodePlan } from '../plan/model';
import type { SeederSettings } from '../plan/user-data';
import { isInline } from '../protocol/content';
import type { SeedProperties } from '../protocol/resources';
import type { Seed } from '../protocol/seed';
import { writeSeed } from '../protocol/written-seed';
import { builtPath } from '../spec/assets';
import { folderOf, keys } from '../store/keys';
import { ConfigurationError } from './findings';
import { HandlerRights } from './handler-rights';
import { jsonAsset } from './json-asset';
import type { SeedStore } from './seed-store';
import { grantSources } from './source-grants';
import type { UserTokens } from './user-tokens';
import { KnownValues, type Values } from './values';

export interface SeedAssetProps {
  readonly store: SeedStore;
  readonly plan: NodePlan;
  readonly tokens: UserTokens;
}

export interface PublishedSeed {
  readonly settings: Pick<SeederSettings, 'bucket' | 'region' | 'urlSuffix' | 'boots'>;
  readonly revision: CustomResource;
  /** They must exist before a node boots, though its user data does not refer to them. */
  readonly liveFiles: Construct[];
  /** What the live files are made from. */
  readonly liveSeed: SeedProperties;
}

/** One kind of node's plan, on its way to the deploy handler. */
export class SeedAsset extends Construct {
  readonly handlerRights: HandlerRights;
  private readonly asset: Asset;
  private readonly agent?: Asset;
  private readonly seed: Seed;

  constructor(
    scope: Construct,
    id: string,
    readonly props: SeedAssetProps,
  ) {
    super(scope, id);
    const { kind, group, protocol, leaves, units, files } = props.plan;
    this.seed = { kind, group, protocol, leaves, units, files: files.map(({ origin: _, ...file }) => file) };
    this.handlerRights = new HandlerRights(this, props.store);
    this.asset = addSeedAsset(this, this.seed, props.tokens, this.handlerRights, scope);
    if (files.some(({ content }) => content.kind === 'agent')) {
      this.agent = new Asset(this, 'Agent', { path: builtPath('agent.js') });
      // Every kind of node has the same agent, and the store remembers one that it has read. So one grant serves all.
      if (kind === 'masters')
        this.handlerRights.allowForRollback(['s3:GetObject'], this.agent.bucket.arnForObjects('*.js'));
    }
  }

  /** Adds the resources that publish a revision and its live files for one slot. */
  publish(scope: Construct, slot: string, values: Values): PublishedSeed {
    const { store, tokens } = this.props;
    const { region, urlSuffix } = Stack.of(this);
    const known = new KnownValues(this, values, tokens);

    // Each resource gets only the values that it uses. A master's revision also writes the live sets that are new with
    // it.
    const properties = (live: boolean) => {
      const writesLive = live || this.seed.kind === 'masters';
      const files = this.seed.files.filter((file) => (file.live ? writesLive : !live) && file.content.kind !== 'bytes');
      const Agent = live ? undefined : this.agent?.s3ObjectUrl;
      return {
        Seed: this.asset.s3ObjectUrl,
        Slot: slot,
        Values: known.usedBy([files, writesLive && this.seed.leaves]),
        Agent,
      };
    };

    const resource = (id: string, type: 'revision' | 'liveFiles') => {
      const created = store.resource(scope, id, type, properties(type === 'liveFiles'));
      created.node.addDependency(this.handlerRights);
      return created;
    };
    const revision = resource('Revision', 'revision');
    if (this.seed.kind === 'workers') revision.node.addDependency(store.rotation);
    const live = this.seed.files.some((file) => file.live) ? [resource('LiveFiles', 'liveFiles')] : [];
    const settings = {
      bucket: store.bucket.bucketName,
      region,
      urlSuffix,
      boots: { revision: keys.revision(folderOf(this.seed), revision.ref) },
    };
    return { settings, revision, liveFiles: live, liveSeed: properties(true) };
  }
}

/** Writes a seed to an asset, and lets the handler read that and the seed's sources. `owner` is named in errors. */
export function addSeedAsset(scope: Construct, seed: Seed, tokens: UserTokens, rights: HandlerRights, owner = scope) {
  const json = writeSeed(seed);
  const faults = tokens.faultsIn(json);
  if (faults.length > 0) throw new ConfigurationError(faults.map((one) => `${owner.node.path}: ${one}`).join('\n'));

  const asset = jsonAsset(scope, 'Asset', json);
  // The right covers every asset, because a rollback reads the previous deploy's.
  rights.allowForRollback(['s3:GetObject'], asset.bucket.arnForObjects('*.json'));
  grantSources(rights, tokens.restore(seed.files.map(({ content }) => content).filter((one) => !isInline(one))));
  return asset;
}
