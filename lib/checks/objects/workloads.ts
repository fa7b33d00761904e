/** The kinds that hold pods. */
import { isMapping, type Mapping, select, selectMappings, selectStrings } from '../../spec/data';
import { labels, labelsAndAnnotations, labelSelector } from './metadata';
import { CONTAINERS, type PodOwner, podSpec } from './pod-spec';
import { byPort } from './ports';
import { all, at, between, forbids, given, needs, oneOf, type Rule, rule, spec, text, unique } from './rules';

/** A server-side apply merges these lists by a key, and so refuses an item twice where a plain create would not. */
const mergeable = at(
  CONTAINERS,
  unique('env.*', 'name'),
  unique('volumeMounts.*', 'mountPath'),
  unique('ports.*', 'port and protocol', byPort('containerPort')),
);

const pod = (owner?: PodOwner) => spec(podSpec(owner), mergeable);
const template = (owner?: PodOwner) =>
  all(needs('template'), at('template', at('metadata', labelsAndAnnotations), pod(owner)));

function selectorFault(owner: Mapping): string | false {
  const [own = {}] = selectMappings(owner, 'template.metadata.labels');
  const [wanted = {}] = selectMappings(owner, 'selector.matchLabels');
  const expressions = selectMappings(owner, 'selector.matchExpressions.*');
  if (Object.keys(wanted).length + expressions.length === 0)
    return isMapping(owner.selector) && "has an empty selector. Give its matchLabels the template's labels";

  const holds = (expression: Mapping) => {
    const [key, operator] = [String(expression.key), String(expression.operator)];
    const isMet = operator.endsWith('In') ? select(expression, 'values.*').includes(own[key]) : Object.hasOwn(own, key);
    return isMet !== operator.includes('Not');
  };
  const matches = Object.entries(wanted).every(([key, value]) => own[key] === value) && expressions.every(holds);
  return !matches && "has a selector that does not match its template's labels. Make them agree";
}

const controller = all(
  needs('selector'),
  at('selector', labelSelector),
  rule(selectorFault),
  between('replicas|minReadySeconds|revisionHistoryLimit', 0),
  forbids('template.spec.activeDeadlineSeconds', 'for pods that are kept running'),
  given((owner) =>
    template({ restarts: ['Always'], claims: selectStrings(owner, 'volumeClaimTemplates.*.metadata.name') }),
  ),
);

const job = all(template({ restarts: ['OnFailure', 'Never'] }), between('backoffLimit|completions|parallelism', 0));
const isSchedule = (schedule: string) => /^(@[a-z]+( \S+)?|\S+(\s+\S+){4})$/.test(schedule.trim());

/** The rules of each kind of workload. */
export const WORKLOADS: Partial<Record<string, Rule>> = {
  Pod: pod(),
  PodTemplate: template(),
  ReplicationController: spec(labels('selector'), template({ restarts: ['Always'] })),
  ReplicaSet: spec(controller),
  DaemonSet: spec(controller, oneOf('updateStrategy.type', 'RollingUpdate', 'OnDelete')),
  StatefulSet: spec(controller, oneOf('podManagementPolicy', 'OrderedReady', 'Parallel')),
  Deployment: spec(
    controller,
    at(
      'strategy',
      oneOf('type', 'RollingUpdate', 'Recreate'),
      given(({ type }) => type === 'Recreate' && forbids('rollingUpdate', 'with type: Recreate')),
    ),
  ),
  Job: spec(job),
  CronJob: spec(
    needs('schedule', 'jobTemplate'),
    text('schedule', [isSchedule, 'five fields, such as "0 4 * * *", or a word such as @daily']),
    oneOf('concurrencyPolicy', 'Allow', 'Forbid', 'Replace'),
    at('jobTemplate', spec(job)),
  ),
};
