import { actionsOf, arnOf } from '../aws-needs';
import { onlyWorkers } from '../group-tags';
import type { Feature } from '../node-builder';

const autoscaling = actionsOf('autoscaling');

/**
 * An instance refresh does not listen to CloudFormation's signals. So a new worker releases its launch hook when it is
 * ready, and cancels the refresh when it fails.
 */
export const surge: Feature = (node) => {
  if (!node.workers?.options.surgePercent) return;
  node.agent.isHeldAtLaunch = true;
  node.aws.statements.push(
    { actions: autoscaling('DescribeInstanceRefreshes'), resources: ['*'] },
    {
      actions: autoscaling('CancelInstanceRefresh'),
      resources: [arnOf('autoscaling', 'autoScalingGroup:*')],
      conditions: onlyWorkers(node.spec.name, node.group),
    },
  );
};
