/** Of the add-ons' pods, only those of the network have images here. */
import { ADDON_FILES, ADDON_KIND, type AddonDescription, type Release } from '../../protocol/addons';
import { documentOf, json, textOf, yaml } from '../../protocol/content';
import type { Content, Seed, SeedFile } from '../../protocol/seed';
import { selectMappings, selectStrings } from '../../spec/data';
import { headOf } from '../../spec/objects';
import { REGISTRY_HOST } from '../site';
import { UNVERSIONED } from '../tools/image-recipes';
import { type Context, ownImage } from './context';

/** The API server sends requests to the pods behind these. */
const NEEDS_PODS = /^((Validating|Mutating)WebhookConfiguration|APIService)$/;
const BUILT_IN_GROUP = /^([^./]*|[^/]*\.k8s\.io)(\/|$)/;

/** Version 0.1.0 has the add-ons as a live file of the masters. */
export function objectsIn({ kind, files }: Seed): unknown[] {
  return files.flatMap(({ path, live, content }) => {
    const holdsObjects = kind === ADDON_KIND ? path === ADDON_FILES.objects : live === 'addons';
    return holdsObjects && content.kind === 'yaml' ? content.documents : [];
  });
}

export function isFlannel(object: unknown): boolean {
  return nameOf(object) === 'kube-system/flannel';
}

export function standInAddon(seed: Seed, context: Context): Seed {
  const given = seed.files.find(({ path }) => path === ADDON_FILES.description);
  const { release, ...description } = (given && documentOf(given.content)) as AddonDescription;
  const objects = runnable(objectsIn(seed), context);
  const chart = release && chartFiles(seed.files, release, context);
  const adapted: AddonDescription = {
    ...description,
    objects: objects.map(headOf),
    ...(release && (chart ? { release: { ...release, wait: false } } : { namespace: release.namespace })),
  };
  const own: Partial<Record<string, Content>> = {
    [ADDON_FILES.description]: json(adapted),
    [ADDON_FILES.objects]: yaml(...objects),
  };
  const files = seed.files.flatMap((file) => {
    const content = own[file.path];
    return content ? { ...file, content } : [];
  });
  return { ...seed, files: [...files, ...(chart ?? [])] };
}

/** Undefined if the chart is left out. A hook would wait for a pod, and only in a folder can its file be taken out. */
function chartFiles(files: readonly SeedFile[], { name }: Release, { tools, note }: Context): SeedFile[] | undefined {
  if (files.some(({ path }) => path === ADDON_FILES.chart)) {
    note(`No chart ${name}, since only a chart in a folder is installed here`);
    return undefined;
  }
  note(`The chart ${name} without hooks or waiting, since its images cannot be had here`);
  return files.flatMap((file) => {
    const { path, content } = file;
    if (content.kind === 'download') return { ...file, content: { ...content, ...tools.helm } };
    const isHook = path.includes('/templates/') && !path.includes('/_') && textOf(content)?.includes('helm.sh/hook');
    return isHook || path === ADDON_FILES.description || path === ADDON_FILES.objects ? [] : file;
  });
}

export function runnable(objects: readonly unknown[], context: Context): unknown[] {
  return objects.filter((object) => {
    const lack = lackOf(object, context);
    if (lack) context.note(lack);
    return !lack;
  });
}

/** Why an object is left out. One that stays is given the images of this machine. */
function lackOf(object: unknown, { version, definedGroups, note }: Context): string | undefined {
  const { apiVersion, kind, name } = headOf(object);
  if (NEEDS_PODS.test(kind)) return `No ${kind} ${name}, whose pods cannot run here`;
  if (!BUILT_IN_GROUP.test(apiVersion) && !definedGroups.includes(apiVersion.replace(/\/.*/, '')))
    return `No ${kind} ${name}, whose definition no manifest has`;
  if (kind === 'PersistentVolumeClaim') note(`No volume for the claim ${name}`);

  const containers = ['initContainers', 'containers'].flatMap((list) =>
    selectMappings(object, `spec.template.spec.${list}.*`),
  );
  for (const container of containers) {
    if (nameOf(object) === 'kube-system/kube-proxy') {
      container.image = `${REGISTRY_HOST}/kube-proxy:v${version}`;
      // The size of the connection table is a setting of this machine's.
      container.args = [...selectStrings(container, 'args.*'), '--conntrack-max-per-core=0'];
    } else if (nameOf(object) === 'kube-system/coredns') {
      note("conda-forge's CoreDNS");
      container.image = ownImage(UNVERSIONED.coreDns);
    } else if (isFlannel(object)) {
      note("A script that sets up VXLAN in place of Flannel's programs");
      container.image = ownImage(container.name === 'plugin' ? UNVERSIONED.flannelPlugin : UNVERSIONED.flannel);
    } else {
      return `No add-on ${name}, whose image cannot be had here`;
    }
  }
  return undefined;
}

function nameOf(object: unknown): string {
  const { namespace, name } = headOf(object);
  return `${namespace}/${name}`;
}
