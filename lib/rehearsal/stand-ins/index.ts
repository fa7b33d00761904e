/** Changes a user's cloud assembly so that it can boot on this machine, and keeps a list of every change. */
import { ADDON_KIND } from '../../protocol/addons';
import { RESOURCE_TYPES, type Shape } from '../../protocol/resources';
import type { Seed } from '../../protocol/seed';
import { isMapping, selectStrings } from '../../spec/data';
import { minorOf } from '../../spec/values';
import type { Rehearsal } from '../rehearsal';
import { ACCOUNT, REGION } from '../site';
import type { Asset, StackArtifact } from '../stack/assembly';
import { KUBERNETES_VERSIONS } from '../tools';
import { isFlannel, objectsIn, standInAddon } from './addons';
import type { Note } from './context';
import { hasProxy, standInSeed } from './seed';
import { standInTemplate } from './template';

export function shapeIn(stacks: readonly StackArtifact[]): Shape | undefined {
  const resources = stacks.flatMap(({ template }) => Object.values(template.Resources));
  return resources.find(({ Type }) => Type === RESOURCE_TYPES.shapeGuard)?.Properties as Shape | undefined;
}

export function withStandIns(stacks: readonly StackArtifact[], shape: Shape, { tools, imageId, network }: Rehearsal) {
  const notes = new Set<string>();
  const note: Note = (substitution) => notes.add(substitution);
  const [newest] = KUBERNETES_VERSIONS;
  const version = KUBERNETES_VERSIONS.find((one) => minorOf(one) === minorOf(shape.KubernetesVersion)) ?? newest;
  if (version !== shape.KubernetesVersion) note(`Kubernetes ${version} in place of ${shape.KubernetesVersion}`);
  note(`Debian's etcd ${tools.optionsFor().etcd?.version} in place of ${shape.EtcdVersion}`);

  const seeds = stacks.flatMap(({ assets }) => assets.flatMap((asset) => seedIn(asset) ?? []));
  if (seeds.some(hasProxy)) {
    note('No proxy, and so a way out of every subnet');
    network.enforcesRoutes = false;
  }

  const objects = seeds.flatMap(objectsIn);
  const definedGroups = selectStrings(objects, '*.spec.group');
  const context = { tools, version, podCidr: shape.PodCidr, hasFlannel: objects.some(isFlannel), definedGroups, note };
  const adapt = (asset: Asset): Asset => {
    const seed = seedIn(asset);
    const adapted = seed && (seed.kind === ADDON_KIND ? standInAddon : standInSeed)(seed, context);
    return adapted ? { ...asset, bytes: Buffer.from(JSON.stringify(adapted)) } : asset;
  };
  const adapted = stacks.map((stack) => {
    const here = inOurEnvironment(stack.environment);
    return {
      ...stack,
      template: standInTemplate(here(stack.template), imageId, note),
      assets: stack.assets.map((asset) => adapt({ ...asset, bucket: here(asset.bucket) })),
    };
  });
  return { stacks: adapted, notes: [...notes] };
}

function seedIn({ key, bytes }: Asset): Seed | undefined {
  const isSeed = key.endsWith('.json') && bytes?.toString('utf8', 0, 9) === '{"kind":"';
  const parsed: unknown = isSeed && JSON.parse(bytes.toString());
  return isMapping(parsed) && 'leaves' in parsed ? (parsed as unknown as Seed) : undefined;
}

/** A stack with `env` has its account and region spelled out. */
function inOurEnvironment(environment: string) {
  const [account = '', region = ''] = environment.slice('aws://'.length).split('/');
  return <T>(data: T) => JSON.parse(JSON.stringify(data).replaceAll(account, ACCOUNT).replaceAll(region, REGION)) as T;
}
