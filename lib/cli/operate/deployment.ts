import { CloudFormationClient, paginateListStackResources } from '@aws-sdk/client-cloudformation';
import { S3Client } from '@aws-sdk/client-s3';
import { type AwsSettings, Fleet } from '../../aws/fleet';
import { S3Store } from '../../aws/s3-store';
import { expectKnownFormat } from '../../store/format';
import { keys } from '../../store/keys';
import type { ClusterRecord } from '../../store/records';
import { getJson, type Store } from '../../store/store';
import { Failure } from '../failure';
import { expectProfile } from '../profile';

export interface Target {
  readonly stack: string;
  readonly cluster?: string;
  readonly profile?: string;
  readonly region?: string;
}

interface Found {
  readonly store: Store;
  /** The cluster's record in the store. A stack that was never created whole has none. */
  readonly record?: ClusterRecord;
}

const STORE = /StoreBucket[0-9A-F]{8}$/;

/** A cluster in AWS. It is found by its stack's resources, which a rollback leaves listed, unlike the outputs. */
export class Deployment {
  readonly fleet: Fleet;

  static async find({ stack, cluster, profile, region }: Target): Promise<Deployment> {
    await expectProfile(profile);
    const client = new CloudFormationClient({ profile, region });
    // All clients share one login.
    const settings = { region: await client.config.region(), credentials: client.config.credentials };
    const stores = (await storeBuckets(client, stack)).map(async (bucket): Promise<Found> => {
      const store = new S3Store(new S3Client({ ...settings, profile }), bucket);
      await expectKnownFormat(store);
      return { store, record: await getJson<ClusterRecord>(store, keys.cluster) };
    });
    const found = choose(await Promise.allSettled(stores), stack, cluster);
    return new Deployment(stack, { ...settings, profile: profile ?? process.env.AWS_PROFILE }, found);
  }

  constructor(
    readonly stack: string,
    readonly settings: AwsSettings & { readonly region: string },
    readonly found?: Found,
  ) {
    this.fleet = new Fleet(settings);
  }

  get store(): Store {
    return this.found?.store ?? this.absent();
  }

  get record(): ClusterRecord {
    return this.found?.record ?? this.absent();
  }

  /** Each master, with the instance that is in service and whether the load balancer sends it traffic. */
  async masters() {
    const healthy = await this.fleet.healthyTargets(this.record.targetGroupArn);
    const masters = this.record.masters.map(async ({ slot, address, group }) => ({
      slot,
      address,
      instance: await this.fleet.instanceOf(group),
      healthy: healthy.includes(address),
    }));
    return Promise.all(masters);
  }

  private absent(): never {
    throw new Failure(`${this.stack} has no cluster. If its deploy failed, kubeseed logs says why.`);
  }
}

async function storeBuckets(client: CloudFormationClient, StackName: string): Promise<string[]> {
  const buckets: string[] = [];
  try {
    for await (const { StackResourceSummaries = [] } of paginateListStackResources({ client }, { StackName })) {
      for (const { LogicalResourceId = '', PhysicalResourceId, ResourceStatus } of StackResourceSummaries)
        if (STORE.test(LogicalResourceId) && PhysicalResourceId && ResourceStatus !== 'DELETE_COMPLETE')
          buckets.push(PhysicalResourceId);
    }
  } catch (error) {
    if ((error as Error).name !== 'ValidationError') throw error;
    throw new Failure(`There is no stack ${StackName} in ${await client.config.region()}. Check --stack and --region.`);
  }
  return buckets;
}

/** Chooses the cluster among the stack's stores. The caller need not have rights to the others. */
function choose(results: PromiseSettledResult<Found>[], stack: string, name?: string): Found | undefined {
  const stores = results.flatMap((result) => (result.status === 'fulfilled' ? result.value : []));
  const names = stores.flatMap(({ record }) => record?.name ?? []);
  const [match, another] = stores.filter(({ record }) => record && record.name === (name ?? record.name));
  if (match && !another) return match;

  for (const result of results) if (result.status === 'rejected') throw result.reason;
  if (names.length > 0) throw new Failure(`Give --cluster one of those in ${stack}: ${names.join(', ')}.`, true);
  return stores[0];
}
