/** The tables of one release of Kubernetes. */
import { join } from 'node:path';
import type { Names, ObjectShapes, Shapes } from '../../lib/checks/releases/tables';
import { objectShapes, registeredApis } from './apis';
import { ask, namesAfter } from './ask';
import { configurationShapes } from './configurations';
import { kubernetesFlags } from './flags';
import { FORMER_CONTROLLERS, FORMER_FLAGS, FORMER_GATES, FORMER_PLUGINS } from './former-names';
import { featureGates, schedulerPlugins } from './scheduler';

const PROGRAMS = ['kube-apiserver', 'kube-controller-manager', 'kube-scheduler', 'kubelet', 'kube-proxy'];

export interface KubernetesTables {
  readonly names: Names;
  readonly configurations: Shapes;
  readonly objects: ObjectShapes;
}

/** `previous` has the names of the release before, so that those which have gone can be called removed. */
export async function kubernetesTables(folder: string, etcd: string[], previous?: Names): Promise<KubernetesTables> {
  const programs: Names['programs'] = {};
  for (const name of PROGRAMS) {
    const earlier = [...(FORMER_FLAGS[name] ?? []), ...Object.keys(previous?.programs[name]?.flags ?? {})];
    programs[name] = await kubernetesFlags(join(folder, name), earlier);
  }

  const [server, scheduler] = [join(folder, 'kube-apiserver'), join(folder, 'kube-scheduler')];
  const configurations = configurationShapes(folder);
  const objects = await objectShapes(server, etcd);
  const help = await ask(server, '--help');
  const plugins = namesAfter(help, /list of admission plugins:/);
  const gates = await featureGates(scheduler);
  const points = Object.keys(configurations.definitions['k8s.io/kube-scheduler/config/v1.Plugins'] ?? {});
  const gone = (names: string[], left: string[]) => [...new Set(names)].filter((name) => !left.includes(name));

  const names: Names = {
    programs,
    ciphers: namesAfter(help, /(?:Preferred|Insecure) values:/),
    gates,
    removedGates: gone([...FORMER_GATES, ...Object.keys(previous?.gates ?? {})], Object.keys(gates)),
    plugins,
    removedPlugins: gone([...FORMER_PLUGINS, ...(previous?.plugins ?? [])], plugins),
    controllers: await controllers(join(folder, 'kube-controller-manager')),
    schedulerPlugins: await schedulerPlugins(scheduler, gone(points, ['multiPoint'])),
    registeredApis: await registeredApis(server, Object.keys(objects.kinds)),
  };
  return { names, configurations, objects };
}

async function controllers(manager: string): Promise<string[]> {
  const listed = namesAfter(await ask(manager, '--help'), /All controllers:/);
  const answer = await ask(manager, `--controllers=${[...FORMER_CONTROLLERS, 'none-such'].join(',')}`);
  const unknown = [...answer.matchAll(/\\?"([\w-]+)\\?" is not in the list/g)].map(([, name]) => name);
  if (!unknown.includes('none-such')) throw new Error(`No verdict on the controllers: ${answer}`);
  return [...listed, ...FORMER_CONTROLLERS.filter((name) => !unknown.includes(name))];
}
