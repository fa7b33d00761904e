import { CloudFormationClient, paginateDescribeStackEvents } from '@aws-sdk/client-cloudformation';
import { type Boot, latestBoots } from '../../store/boots';
import { failureLines, timeline } from '../boots';
import { printable, timeText } from '../table';
import type { Deployment } from './deployment';

const BOOTS_OF_EACH_KIND = 10;

export async function logs(deployment: Deployment, { json }: { json?: boolean }, instance?: string): Promise<void> {
  const store = deployment.found?.store;
  const [boots, stackFailures] = await Promise.all([
    store ? latestBoots(store, BOOTS_OF_EACH_KIND, instance) : [],
    failuresOfLastDeploy(deployment),
  ]);
  if (json) return console.log(JSON.stringify({ boots, stackFailures }, null, 2));

  const sections = [
    boots.flatMap(bootLines).join('\n') || `No boot is recorded${instance ? ` for ${instance}` : ''}.`,
    ...stackFailures.map(({ resource, reason }) => `The last deploy failed at ${resource}: ${reason}`),
    ...boots.map((boot) => failureLines(boot).join('\n')),
  ];
  console.log(printable(sections.filter(Boolean).join('\n\n')));
}

function bootLines(boot: Boot): string[] {
  const { started, kind, instance, revision, outcome } = boot;
  return [`${timeText(started * 1000)} ${kind} ${instance} ${revision.slice(0, 12)} ${outcome}`, `  ${timeline(boot)}`];
}

/** A deploy can fail before any node boots, and a node that cannot reach the store leaves no record. */
async function failuresOfLastDeploy({ stack, settings }: Deployment) {
  const failures: { resource: string; reason: string }[] = [];
  const pages = paginateDescribeStackEvents({ client: new CloudFormationClient(settings) }, { StackName: stack });
  // The newest come first.
  for await (const { StackEvents = [] } of pages) {
    for (const event of StackEvents) {
      const {
        LogicalResourceId: resource = '',
        ResourceStatus: status = '',
        ResourceStatusReason: reason = '',
      } = event;
      const isOfStack = event.PhysicalResourceId === event.StackId;
      if (isOfStack && /^(CREATE|UPDATE)_IN_PROGRESS$/.test(status)) return failures;
      if (!isOfStack && status.endsWith('_FAILED') && !/cancelled/i.test(reason))
        failures.unshift({ resource, reason });
    }
  }
  return failures;
}
