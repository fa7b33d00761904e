import type { Construct } from 'constructs';
import { isDeepStrictEqual } from 'node:util';
import { checkCluster, type Surroundings } from '../checks';
import { checkPart, type Part } from '../checks/parts';
import type { ClusterPlan, GroupPlan } from '../plan/plan-cluster';
import type { ClusterSpec } from '../spec/cluster-spec';
import { mapDurations } from '../spec/durations';
import type { Finding } from '../spec/findings';
import type { ClusterOptions } from '../spec/options';
import type { ControlPlaneProps } from './control-plane-props';
import { acceptedPlan } from './findings';
import { type Network, networkOfVpc } from './network';
import { controlPlaneWords, partWords, type Rewording, startsWith } from './prop-names';
import { withRoleArns } from './role-objects';
import { UserTokens } from './user-tokens';

/** A control plane's props, planned and checked. It throws if they would not boot. */
export class Blueprint {
  readonly plan: ClusterPlan;
  /** The resolved options, with the user's CDK tokens in them. */
  readonly spec: ClusterSpec;
  readonly tokens = new UserTokens();
  /** The network that the `vpc` prop gives, if there is one. */
  readonly network?: Network;
  readonly surroundings: Surroundings;
  private readonly findings: readonly Finding[];
  private readonly reword: Rewording;

  constructor(
    private readonly controlPlane: Construct,
    props: ControlPlaneProps,
  ) {
    const { vpc, vpcSubnets, encryptionKey, removalPolicy, alarmTopic, baseDirectory = '.', ...options } = props;
    const given = vpc && networkOfVpc(vpc, vpcSubnets, options.network);
    const plain = {
      ...options,
      ...mapDurations((name) => props[name] && `${props[name].toSeconds()}s`),
      network: given?.options ?? options.network,
      authentication:
        options.authentication && withRoleArns(options.authentication, `${controlPlane.node.path} authentication`),
    };
    this.network = given;
    this.surroundings = { directory: baseDirectory, vpc: given?.zones, otherGroups: groupsNamedIn(options) };
    this.reword = controlPlaneWords(props, plain.network);

    const verdict = checkCluster(this.tokens.extract(plain), this.surroundings);
    this.findings = verdict.findings;
    this.plan = acceptedPlan(verdict, (one) => ({ ...this.reword(one), owner: controlPlane }));
    this.spec = this.tokens.restore(this.plan.spec);
  }

  /** Plans the props of a construct that joins the cluster. `tokens` is a copy of the cluster's, and gains its own. */
  planPart(owner: Construct, part: Part, options: object, tokens: UserTokens): GroupPlan {
    const { plan, findings } = checkPart(this, part, tokens.extract(options));
    const fresh = findings.filter((one) => !this.findings.some((said) => isDeepStrictEqual(said, one)));
    const reword = partWords(part);
    // A prop of the control plane's, such as a file for workers, may be judged here for the first time.
    return acceptedPlan({ plan, findings: fresh }, (one) => ({
      ...reword(this.reword(one)),
      owner: one.key.length === 0 || startsWith(one.key, part.list) ? owner : this.controlPlane,
    }));
  }
}

/** The names in the options' `nodes` that can only be worker groups. */
function groupsNamedIn({ files = [], units = [] }: ClusterOptions): string[] {
  const names = [...files, ...units].flatMap(({ nodes = [] }) => nodes);
  return [...new Set(names)].filter((name) => !['masters', 'apiServers', 'workers'].includes(name));
}
