import type { PlannedFile } from '../../plan/model';
import type { Mapping } from '../../spec/data';
import { parseImage } from '../../spec/image-reference';
import { isDnsSubdomain, isVariableName } from '../../spec/kubernetes-names';
import type { NodeView } from '../node-view';
import { kubernetesRelease } from '../releases';
import { resources } from './containers';
import { describeFault, judge } from './judge';
import { DNS_LABEL, DNS_SUBDOMAIN, labelsAndAnnotations } from './metadata';
import { CONTAINERS, podSpec } from './pod-spec';
import { all, at, between, doubt, forbids, needs, oneOf, text } from './rules';

const staticPod = all(
  needs('apiVersion', 'metadata', 'spec'),
  oneOf('apiVersion', 'v1'),
  at(
    'metadata',
    needs('name'),
    // kubelet appends the node's name to the pod's.
    text('name', [(name) => isDnsSubdomain(`${name}-node`), DNS_SUBDOMAIN[1]]),
    text('namespace', DNS_LABEL),
    labelsAndAnnotations,
  ),
  at(
    'spec',
    podSpec(),
    text(`${CONTAINERS}.image`, [(image) => Boolean(parseImage(image)), 'a valid image reference']),
  ),
);

/** kubelet 1.33 and 1.34 validate without the relaxations that the API server has turned on. */
const unrelaxed = at(
  'spec',
  text(`${CONTAINERS}.env.*.name`, [
    isVariableName,
    'letters, digits, dots, hyphens and underscores, with no digit first',
  ]),
  between(`${CONTAINERS}.lifecycle.postStart|preStop.sleep.seconds`, 1),
  forbids('containers.*.restartPolicy', 'outside an init container'),
  oneOf('initContainers.*.restartPolicy', 'Always'),
);

/**
 * Checks that kubelet would run a static pod. It skips a manifest that it cannot decode or that is not valid, and
 * ignores a field that it does not know.
 */
export function checkStaticPod({ findings, minor, plan }: NodeView, file: PlannedFile, pod: Mapping): void {
  const { path, origin } = file;
  const release = kubernetesRelease(minor);
  // In our own pods, only the resources can be set wrong. A test judges the rest of them, which keeps most checks
  // quick.
  const isOurs = plan.programs.some((program) => program.file === path && program.name === origin.label);
  const rules = all(staticPod, release.run === release ? unrelaxed : doubt(unrelaxed));
  const { unknownFields, faults } = isOurs
    ? judge(pod, 'any', at('spec.containers.*', resources))
    : judge(pod, release.shapeOf('v1', 'Pod') ?? 'any', rules);

  for (const fault of faults)
    findings.report(fault.isDoubt ? 'setting-doubtful' : 'manifest-invalid', origin.key, describeFault(path, fault));
  const effect = `kubelet passes over it${release.run === release ? '' : `, unless it is newer than ${release.run.name}`}.`;
  for (const fault of unknownFields)
    findings.report('document-field-ignored', origin.key, `${describeFault(path, fault)} ${effect}`);
}
