import { splitList } from '../../plan/flags';
import type { ClusterPlan } from '../../plan/plan-cluster';
import type { Findings } from '../../spec/findings';
import { kubernetesRelease, type Release } from '../releases';
import type { Shape } from '../shapes';
import { type AddonObject, readAddons } from './addon-objects';
import { apiFault } from './api-versions';
import { clashFinder } from './clashes';
import { describeFault, judge } from './judge';
import { anyObject, rulesOf } from './kinds';
import { type Fault, faultOf } from './rules';

const STRINGS = { '*': 'string' } as const;
/** All that is known of one without its definition. */
const CUSTOM_RESOURCE: Shape = {
  metadata: { name: 'string', namespace: 'string', labels: STRINGS, annotations: STRINGS, '*': 'any' },
  '*': 'any',
};

/** The agent's `kubectl apply --server-side` gets each of the user's add-on objects in. */
export function checkAddons({ spec, masters }: ClusterPlan, directory: string, findings: Findings): void {
  if (!spec.addons.manifests?.length) return;
  const release = kubernetesRelease(spec.version.minor);
  const { objects, documents } = readAddons(spec.addons.manifests, directory);

  // What a master applies as it boots, and then the add-ons, of which the user's come last.
  const applied = [/^\/etc\/kubeseed\/objects\.yaml$/, /^\/etc\/kubeseed\/addons\//].flatMap((paths) =>
    masters.files.flatMap(({ path, content }) =>
      paths.test(path) && content.kind === 'yaml' ? content.documents : [],
    ),
  );
  const clashesOf = clashFinder(spec, applied.slice(0, applied.length - documents), objects);
  const switches = masters.programs
    .flatMap(({ name, flags }) => (name === 'kube-apiserver' ? flags : []))
    .flatMap(({ name, value }) => (name === 'runtime-config' ? splitList(value) : []));

  for (const object of objects) {
    const { file, key, kind, name } = object;
    const subject = `${kind || 'An item'}${name && ` ${name}`} in ${file}`;
    for (const fault of [...faultsOf(object, release, switches), ...clashesOf(object)])
      findings.report(fault.isDoubt ? 'object-doubtful' : 'object-invalid', key, describeFault(subject, fault));
  }
}

function faultsOf({ value, apiVersion, kind }: AddonObject, release: Release, switches: string[]): Fault[] {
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
