/** What `kubeseed diff --deployed` reads in AWS. It gives plain data, since a placeholder cannot cross between bundles. */
import {
  CloudFormationClient,
  DescribeStacksCommand,
  GetTemplateCommand,
  paginateListStackResources,
} from '@aws-sdk/client-cloudformation';
import { S3Client } from '@aws-sdk/client-s3';
import { parse } from 'yaml';
import { isDenial } from '../../aws/errors';
import { S3Store } from '../../aws/s3-store';
import { isOver, type Rollout } from '../../protocol/rollout';
import { required } from '../../required';
import { keys } from '../../store/keys';
import { awsFailure } from '../aws-failure';
import { isFailure } from '../failure';
import { expectProfile } from '../profile';
import type { Target } from './deployment';

export interface DeployedStack {
  readonly name: string;
  readonly status: string;
  readonly isProtected: boolean;
  readonly template: unknown;
  readonly physicalIds: Partial<Record<string, string>>;
  /** The pseudo parameters that an asset's address can hold. */
  readonly pseudoParameters: Partial<Record<string, string>>;
}

export class Account {
  static async open({ profile, region }: Omit<Target, 'stack'>): Promise<Account> {
    await expectProfile(profile);
    const client = new CloudFormationClient({ profile, region });
    const settings = { region: await client.config.region().catch(fail), credentials: client.config.credentials };
    return new Account(settings.region, client, new S3Client({ ...settings, profile }));
  }

  private constructor(
    readonly region: string,
    private readonly client: CloudFormationClient,
    private readonly s3: S3Client,
  ) {}

  /** Undefined if there is no such stack. */
  stack(name: string): Promise<DeployedStack | undefined> {
    return this.describe(name).catch((error: unknown) =>
      (error as Error).name === 'ValidationError' && /does not exist/.test(String(error)) ? undefined : fail(error),
    );
  }

  /** An object's text, or why the caller has to go without it. */
  async object(bucket: string, key: string): Promise<string | Error> {
    const uri = `s3://${bucket}/${key}`;
    try {
      return (
        (await new S3Store(this.s3, bucket).get(key))?.toString() ?? new Error(`${uri} is gone`, { cause: 'gone' })
      );
    } catch (error) {
      const { cause } = error as Error;
      if (isDenial(cause)) return new Error(`access to ${uri} is denied`);
      return (cause as Error).name === 'NoSuchBucket' ? new Error(`${uri} is gone, with its bucket`) : fail(error);
    }
  }

  async unfinishedRollout(bucket: string): Promise<Rollout | Error | undefined> {
    const json = await this.object(bucket, keys.rollout);
    // The store of 0.1.0 has none.
    if (json instanceof Error) return json.cause === 'gone' ? undefined : json;
    const rollout = JSON.parse(json) as Rollout;
    return isOver(rollout) ? undefined : rollout;
  }

  isDenial(error: unknown): boolean {
    return isFailure(error) && isDenial(error.cause);
  }

  private async describe(StackName: string): Promise<DeployedStack> {
    const { client } = this;
    const { Stacks: [stack] = [] } = await client.send(new DescribeStacksCommand({ StackName }));
    const [, partition, , region, account] = stack?.StackId?.split(':') ?? [];
    const status = required(stack?.StackStatus, `The status of the stack ${StackName}`);
    const described = {
      name: stack?.StackName ?? StackName,
      status,
      isProtected: stack?.EnableTerminationProtection ?? false,
      pseudoParameters: { 'AWS::Partition': partition, 'AWS::Region': region, 'AWS::AccountId': account },
    };
    // A stack in review has no template yet. Only its first change set has.
    if (status === 'REVIEW_IN_PROGRESS') return { ...described, template: {}, physicalIds: {} };

    const { TemplateBody = '' } = await client.send(new GetTemplateCommand({ StackName, TemplateStage: 'Original' }));
    const physicalIds: DeployedStack['physicalIds'] = {};
    for await (const { StackResourceSummaries = [] } of paginateListStackResources({ client }, { StackName }))
      for (const one of StackResourceSummaries)
        physicalIds[required(one.LogicalResourceId, "A resource's logical ID")] = one.PhysicalResourceId;
    return { ...described, template: parseTemplate(TemplateBody), physicalIds };
  }
}

/** The CDK CLI sends a template that is not an asset as YAML. */
function parseTemplate(body: string): unknown {
  return body.trimStart().startsWith('{') ? JSON.parse(body) : parse(body, { version: '1.1', logLevel: 'error' });
}

function fail(error: unknown): never {
  throw Object.assign(awsFailure(error), { cause: error });
}
