import { value } from '../../protocol/conventions';
import { PodNetwork } from '../../spec/options';
import { placeholder } from '../../spec/placeholders';
import { Flags, formatFlag, splitList } from '../flags';
import type { PlannedFlag } from '../model';
import type { Feature, NodeBuilder } from '../node-builder';
import { IMAGES } from '../pins';
import { definitions } from './definitions';
import { loadBalancerPolicy, PROTECTIONS } from './load-balancer-controller-policy';
import { manifest } from './manifest';
import { addPodRole } from './pod-role';

const NAME = 'load-balancer-controller';
const KEY = ['addons', 'loadBalancerController'];
const ACCOUNT = { namespace: 'kube-system', name: 'aws-load-balancer-controller' };
const WEBHOOK_HOST = 'aws-load-balancer-webhook-service.kube-system.svc';

/** The controller does not start without these two definitions. Its others belong to features that are off. */
const DEFINITIONS = definitions('elbv2.k8s.aws/v1beta1', [
  { kind: 'IngressClassParams', plural: 'ingressclassparams' },
  { kind: 'TargetGroupBinding', plural: 'targetgroupbindings', isNamespaced: true, hasStatus: true },
]);

export const loadBalancerController: Feature = (node) => {
  const { enabled, flags: given } = node.spec.addons.loadBalancerController ?? {};
  if (!enabled) return;

  const flags = flagsOf(node, given);
  checkGates(node, flags);
  const isOn = (wanted: string) => flags.some(({ name, value }) => name === wanted && /^(1|t|true)$/i.test(value));
  // Only the webhook enforces these two flags. Without them, an Ingress need not wait for the controller.
  const guardsIngresses = ['disable-ingress-class-annotation', 'disable-ingress-group-name-annotation'].some(isOn);

  const objects = manifest(NAME, {
    image: node.image(IMAGES.loadBalancerController),
    args: flags.map(formatFlag),
    certificate: placeholder('leaf-certificate', NAME),
    key: placeholder('leaf-key', NAME),
    authority: placeholder('authority-certificate-base64', 'webhooks'),
    ingressFailurePolicy: guardsIngresses ? 'Fail' : 'Ignore',
  });
  const protections = Object.entries(PROTECTIONS).flatMap(([flag, statement]) => (isOn(flag) ? statement : []));
  addPodRole(node, objects, { ...ACCOUNT, statements: [...loadBalancerPolicy(node.spec.name), ...protections] }, KEY);
  node.addons.push({
    name: NAME,
    objects: [...DEFINITIONS, ...objects],
    leaves: { [NAME]: { authority: 'webhooks', commonName: WEBHOOK_HOST, usages: ['server'], names: [WEBHOOK_HOST] } },
  });
};

function flagsOf(node: NodeBuilder, given: Record<string, string> | undefined): PlannedFlag[] {
  const { name, addons } = node.spec;
  // The Gateway API would turn itself on once its definitions are there, and the controller may not read them.
  const gates = ['ALBGatewayAPI=false', 'NLBGatewayAPI=false'];
  // The VPC has no route to the pods of our own networks.
  if (addons.podNetwork !== PodNetwork.NONE) gates.push('EnableIPTargetType=false');

  return new Flags(ACCOUNT.name, node)
    .accept(given, [...KEY, 'flags'])
    .fix(
      { 'cluster-name': name, 'aws-region': value('region'), 'aws-vpc-id': value('vpc'), 'enable-waf': false },
      'Its IAM role depends on it, so remove the flag.',
    )
    .forbid(
      ['enable-leader-election', 'health-probe-bind-addr', 'webhook-bind-port', 'webhook-cert-dir'],
      'Its Deployment depends on the default, so remove the flag.',
    )
    .suggest({ 'enable-shield': false, 'enable-wafv2': false })
    .list({ 'feature-gates': gates })
    .resolve();
}

function checkGates({ findings }: NodeBuilder, flags: readonly PlannedFlag[]): void {
  const [gates, targets] = ['feature-gates', 'default-target-type'].map((one) =>
    flags.find(({ name }) => name === one),
  );
  const isOff = (gate: string) =>
    splitList(gates?.value ?? '').some((one) => RegExp(`^${gate}=(0|f|false)$`, 'i').test(one));

  if (targets?.value === 'ip' && isOff('EnableIPTargetType')) {
    const cause = `${ACCOUNT.name} --default-target-type is ip, but a load balancer cannot reach a pod on an overlay`;
    const wayOut = 'Remove the flag, or bring a pod network that uses addresses of the VPC';
    findings.report('flags-conflict', targets.key ?? KEY, `${cause}. ${wayOut}.`);
  }
  if (isOff('ListenerRulesTagging')) {
    const message = `${ACCOUNT.name} may change only listeners that carry its tag. Remove ListenerRulesTagging=false.`;
    findings.report('flag-refused', gates?.key ?? KEY, message);
  }
}
