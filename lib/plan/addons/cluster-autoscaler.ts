import { clusterTag, WORKER_TAG } from '../../protocol/conventions';
import { actionsOf, arnOf, type Statement } from '../aws-needs';
import { Flags, formatFlag } from '../flags';
import { onlyWorkers } from '../group-tags';
import type { Feature } from '../node-builder';
import { imageForMinor } from '../pins';
import { manifest } from './manifest';
import { hasCloudController } from './node-facts';
import { addPodRole } from './pod-role';

const KEY = ['addons', 'clusterAutoscaler'];

/** How long the autoscaler waits for a new node by default, before it terminates the instance. */
const USUAL_PATIENCE_SECONDS = 900;

const [autoscaling, ec2] = [actionsOf('autoscaling'), actionsOf('ec2')];

export const clusterAutoscaler: Feature = (node) => {
  const { addons, name, seconds, version } = node.spec;
  if (!addons.clusterAutoscaler?.enabled) return;
  if (!hasCloudController(node)) {
    const cause = 'addons.clusterAutoscaler leaves it to the cloud controller to delete the Nodes that it terminates';
    node.findings.report('keys-conflict', KEY, `${cause}. Remove cloudController.enabled: false.`);
  }

  const flags = new Flags('cluster-autoscaler', node)
    .accept(addons.clusterAutoscaler.flags, [...KEY, 'flags'])
    .fix(
      { 'cloud-provider': 'aws', 'node-group-auto-discovery': `asg:tag=${clusterTag(name)}=owned,${WORKER_TAG}` },
      "Its role can scale only this cluster's worker groups, so remove the flag.",
    )
    .suggest({
      'balance-similar-node-groups': true,
      'max-node-provision-time': `${Math.max(seconds.bootTimeout, USUAL_PATIENCE_SECONDS)}s`,
    });
  const objects = manifest('cluster-autoscaler', {
    image: node.image(imageForMinor('clusterAutoscaler', version.minor)),
    args: flags.resolve().map(formatFlag),
  });
  addPodRole(node, objects, { namespace: 'kube-system', name: 'cluster-autoscaler', statements: policy(name) }, KEY);
  node.addons.push({ name: 'cluster-autoscaler', objects });
};

function policy(clusterName: string): Statement[] {
  return [
    {
      actions: [
        ...autoscaling('DescribeAutoScalingGroups', 'DescribeAutoScalingInstances', 'DescribeScalingActivities'),
        ...autoscaling('DescribeLaunchConfigurations', 'DescribeTags'),
        ...ec2('DescribeImages', 'DescribeInstanceTypes', 'DescribeLaunchTemplateVersions'),
        ...ec2('GetInstanceTypesFromInstanceRequirements'),
      ],
      resources: ['*'],
    },
    {
      // Both are authorized against the group.
      actions: autoscaling('SetDesiredCapacity', 'TerminateInstanceInAutoScalingGroup'),
      resources: [arnOf('autoscaling', 'autoScalingGroup:*')],
      conditions: onlyWorkers(clusterName),
    },
  ];
}
