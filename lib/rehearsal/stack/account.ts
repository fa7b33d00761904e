import type { AutoScaling } from '../aws/auto-scaling';
import type { CloudFront } from '../aws/cloudfront';
import type { Ec2 } from '../aws/ec2';
import type { Iam } from '../aws/iam';
import type { LaunchTemplates } from '../aws/launch-templates';
import type { LoadBalancers } from '../aws/load-balancers';
import type { Logs } from '../aws/logs';
import type { S3 } from '../aws/s3';
import type { Signals } from '../aws/signals';
import type { WebIdentity } from '../aws/web-identity';
import type { Harshness } from '../harshness';
import type { Network } from '../machine/network';
import type { ResourceFinder } from '../resource';
import type { Functions } from './functions';

/** The mocked services in which a stack creates its resources. */
export interface Account extends ResourceFinder {
  readonly harshness: Harshness;
  readonly network: Network;
  readonly autoScaling: AutoScaling;
  readonly cloudFront: CloudFront;
  readonly ec2: Ec2;
  readonly functions: Functions;
  readonly iam: Iam;
  readonly launchTemplates: LaunchTemplates;
  readonly loadBalancers: LoadBalancers;
  readonly logs: Logs;
  readonly s3: S3;
  readonly signals: Signals;
  readonly webIdentity: WebIdentity;
  /** Parameter Store. */
  readonly parameters: Map<string, string>;
}
