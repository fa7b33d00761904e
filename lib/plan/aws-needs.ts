/** What a feature needs of AWS, as plain data. The constructs fill in its placeholders, and make the resources. */
import { value } from '../protocol/conventions';

export type Conditions = Readonly<Record<string, Readonly<Record<string, string | readonly string[]>>>>;

/** A statement of an IAM policy that allows something. */
export interface Statement {
  readonly actions: readonly string[];
  readonly resources: readonly string[];
  readonly conditions?: Conditions;
}

/** An IAM role that the pods of one service account may assume. */
export interface PodRole {
  readonly namespace: string;
  readonly name: string;
  readonly statements?: readonly Statement[];
  readonly policyArns?: readonly string[];
}

/** What the nodes with an API server admit from the cluster's other nodes. Workers admit everything from them. */
export interface Opening {
  /** `tcp`, `udp`, `icmp`, or the number of another IP protocol. */
  readonly protocol: string;
  readonly port?: number;
  readonly purpose: string;
}

export interface AwsNeeds {
  /** For the role of the node itself. */
  readonly statements: Statement[];
  readonly podRoles: PodRole[];
  readonly openings: Opening[];
}

/** The names of some actions of one service. */
export function actionsOf(service: string): (...names: string[]) => string[] {
  return (...names) => names.map((name) => `${service}:${name}`);
}

/** An ARN in the cluster's region and account, such as `arnOf('ec2', 'volume/*')`. */
export function arnOf(service: string, resource: string): string {
  return `arn:${value('partition')}:${service}:${value('region')}:${value('account')}:${resource}`;
}
