import { splitList } from '../../plan/flags';
import type { ClusterPlan } from '../../plan/plan-cluster';
import { PATHS } from '../../protocol/conventions';
import { isMapping, type Mapping } from '../../spec/data';
import { Findings, hasErrors, type Key } from '../../spec/findings';
import { headOf, unlisted } from '../../spec/objects';
import { placeholdersIn } from '../../spec/placeholders';
import type { Verdict } from '../verdict';
import { kubernetesRelease } from '../releases';
import type { Shape } from '../shapes';
import { readAddons } from './addon-objects';
import { apiFault } from './api-versions';
import { clashFinder } from './clashes';
import { describeFault, judge } from './judge';
import { anyObject, rulesOf } from './kinds';
import { type Fault, faultOf } from './rules';

const STRINGS = { '*': 'string' } as const;
/** All that is known of a custom resource without its definition. */
const CUSTOM_RESOURCE: Shape = {
  metadata: { name: 'string', namespace: 'string', labels: STRINGS, annotations: STRINGS, '*': 'any' },
  '*': 'any',
};

/** Checks that the API server would accept each object of `addons.manifests`. */
export function checkAddons(plan: ClusterPlan, directory: string, findings: Findings): void {
  const { spec, masters } = plan;
  if (!spec.addons.manifests?.length) return;
  const objects = readAddons(spec.addons.manifests, directory);

  const atBoot = masters.files.flatMap(({ path, content }) =>
    path === PATHS.objects && content.kind === 'yaml' ? content.documents : [],
  );
  const others = masters.addons.filter(({ key }) => key?.at(-1) !== 'manifests');
  const created = others.flatMap(({ namespace, chart }) => namespace ?? chart?.release.namespace ?? []);
  const ours = [...atBoot, ...others.flatMap((addon) => addon.objects)];
  const clashesOf = clashFinder(spec, ours, objects, created);

  for (const object of objects) {
    const { file, key, kind, name } = object;
    const subject = `${kind || 'An item'}${name && ` ${name}`} in ${file}`;
    for (const fault of [...faultsOf(object.value, plan), ...clashesOf(object)]) report(findings, key, subject, fault);
  }
}

/** The same for the objects of a `Manifest`. What they need may come from any stack, so each is judged by itself. */
export function checkObjects(plan: ClusterPlan, objects: readonly unknown[]): Verdict<Mapping[]> {
  const findings = new Findings();
  if (objects.length === 0) findings.report('input-ignored', [], 'The manifest has no object. Fill it, or drop it.');
  const items = objects.flatMap((one) => unlisted(isMapping(one) ? one : {}));
  for (const [index, item] of items.entries()) {
    const { kind, name } = headOf(item);
    const subject = kind && name ? `${kind} ${name}` : `Object ${index + 1}`;
    const isUnknown = ({ at }: Fault) =>
      isNumberToCome(at.reduce<unknown>((found, step) => (found as Mapping | undefined)?.[step], item));
    for (const fault of faultsOf(item, plan).filter((one) => !isUnknown(one))) report(findings, [], subject, fault);
  }
  const listed = findings.list(plan.spec.acknowledge);
  return { plan: hasErrors(listed) ? undefined : items, findings: listed };
}

function isNumberToCome(value: unknown): boolean {
  return typeof value === 'string' && placeholdersIn(value).some(({ kind }) => kind === 'number');
}

function report(findings: Findings, key: Key, subject: string, fault: Fault): void {
  findings.report(fault.isDoubt ? 'object-doubtful' : 'object-invalid', key, describeFault(subject, fault));
}

function faultsOf(value: Mapping, { spec, masters }: ClusterPlan): Fault[] {
  const { apiVersion, kind } = headOf(value);
  const release = kubernetesRelease(spec.version.minor);
  const switches = masters.programs
    .flatMap(({ name, flags }) => (name === 'kube-apiserver' ? flags : []))
    .flatMap((flag) => (flag.name === 'runtime-config' ? splitList(flag.value) : []));
  if (!apiVersion || !kind) return faultOf('needs apiVersion and kind. Give only Kubernetes objects');
  const unserved = apiFault(release, apiVersion, kind, switches);
  const shape = release.shapeOf(apiVersion, kind);
  const { unknownFields, faults } = judge(value, shape ?? CUSTOM_RESOURCE, shape ? rulesOf(kind) : anyObject);

  // A server-side apply refuses an unknown field even with validation off.
  const mayBeNew = (fault: Fault) => ({
    ...fault,
    message: `${fault.message}. The API server refuses it, unless it is newer than ${release.run.name}`,
    isDoubt: true,
  });
  return [
    ...(unserved ? [unserved] : []),
    ...(release.run === release ? unknownFields : unknownFields.map(mayBeNew)),
    ...faults,
  ];
}
