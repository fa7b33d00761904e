import { randomBytes } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { TargetGroup } from '../../aws/target-group';
import { REGION } from '../../site';
import { harmless, labels, only, settings, used } from '../vocabulary';
import { arn, generatedName } from './names';
import { type Context, inPlace, type Providers } from './provider';

/** It stands for the hosted zone that has the names of a region's load balancers. */
export const BALANCERS_ZONE = 'ZREHEARSAL';

interface Listener {
  readonly LoadBalancerArn: string;
  readonly Port: number;
  readonly DefaultActions: [{ readonly TargetGroupArn: string }];
}

const BALANCER = 'AWS::ElasticLoadBalancingV2::LoadBalancer';
const keptOpen = harmless(
  'It is how long connections to a target that goes are kept, and the target ends them sooner.',
);

/** HAProxy is told these once. */
const CHECKS = {
  HealthCheckProtocol: used,
  HealthCheckPath: used,
  HealthCheckIntervalSeconds: used,
  HealthCheckTimeoutSeconds: used,
  HealthyThresholdCount: used,
  UnhealthyThresholdCount: used,
};

export const loadBalancing: Providers = {
  [BALANCER]: {
    properties: {
      Type: only('network'),
      Scheme: used,
      Subnets: used,
      SecurityGroups: used,
      LoadBalancerAttributes: settings({
        'deletion_protection.enabled': only('false'),
        'load_balancing.cross_zone.enabled': only('true'),
      }),
      Tags: labels,
    },
    replacedBy: ['Scheme', 'Type'],
    async create(_, context) {
      const [name, id] = nameAndId(context);
      // As long as real ones get: too long for a certificate's common name.
      const DNSName = `${name}-${id}.elb.${REGION}.amazonaws.com`;
      const address = await context.stack.rehearsal.network.addHost(DNSName);
      const LoadBalancerFullName = `net/${name}/${id}`;
      const ref = arn('elasticloadbalancing', `loadbalancer/${LoadBalancerFullName}`);
      return { ref, attributes: { DNSName, LoadBalancerFullName, CanonicalHostedZoneID: BALANCERS_ZONE, address } };
    },
    update: inPlace,
  },

  'AWS::ElasticLoadBalancingV2::TargetGroup': {
    properties: {
      ...CHECKS,
      Targets: { Id: used },
      Port: used,
      Protocol: only('TCP'),
      TargetType: only('ip'),
      VpcId: harmless('Targets are reached by their addresses.'),
      TargetGroupAttributes: settings({
        'preserve_client_ip.enabled': used,
        'target_health_state.unhealthy.connection_termination.enabled': used,
        'target_health_state.unhealthy.draining_interval_seconds': keptOpen,
        'deregistration_delay.timeout_seconds': used,
      }),
      Tags: labels,
    },
    replacedBy: ['Port', 'Protocol', 'TargetType', 'VpcId'],
    create(group: TargetGroup, context) {
      const TargetGroupFullName = `targetgroup/${nameAndId(context).join('/')}`;
      const ref = arn('elasticloadbalancing', TargetGroupFullName);
      context.stack.rehearsal.loadBalancers.groups.set(ref, group);
      return { ref, attributes: { TargetGroupFullName } };
    },
    async update(group: TargetGroup & Record<string, unknown>, { stack, previous }) {
      const changed = Object.keys(CHECKS).find((name) => !isDeepStrictEqual(group[name], previous.properties[name]));
      if (changed) throw new Error(`The rehearsal cannot update a target group's ${changed}`);
      await stack.rehearsal.loadBalancers.update(previous.ref, group);
      return previous;
    },
    delete: (_, { stack, previous }) => stack.rehearsal.loadBalancers.groups.delete(previous.ref),
  },

  'AWS::ElasticLoadBalancingV2::Listener': {
    properties: {
      LoadBalancerArn: used,
      Port: used,
      Protocol: only('TCP'),
      DefaultActions: { Type: only('forward'), TargetGroupArn: used },
      Tags: labels,
    },
    replacedBy: ['LoadBalancerArn', 'Port', 'DefaultActions'],
    update: inPlace,
    async create({ LoadBalancerArn, Port, DefaultActions: [action] }: Listener, { stack: { rehearsal } }) {
      const address = rehearsal.find(BALANCER, LoadBalancerArn).attributes?.address;
      await rehearsal.loadBalancers.listen(String(address), Port, action.TargetGroupArn);
      return { ref: `${LoadBalancerArn.replace(':loadbalancer/', ':listener/')}/${randomBytes(8).toString('hex')}` };
    },
  },
};

function nameAndId(context: Context): [string, string] {
  return [generatedName(context, 25), randomBytes(8).toString('hex')];
}
