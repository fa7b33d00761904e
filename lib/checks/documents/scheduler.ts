import { type Mapping, selectMappings, selectStrings, selectWithKeys } from '../../spec/data';
import { closestTo, type Key } from '../../spec/findings';
import { textAt } from '../pod-view';
import { basisOf } from '../settings/names';
import type { DocumentKind, Judge } from './judge';
import { judgePluginArguments } from './scheduler-arguments';

/** The only plugins that sort the queue and that bind, by their extension points. */
const VITAL_PLUGINS = { queueSort: 'PrioritySort', bind: 'DefaultBinder' };

export const schedulerConfiguration: DocumentKind = {
  kind: 'KubeSchedulerConfiguration',
  apiVersions: ['kubescheduler.config.k8s.io/v1'],

  rules(configuration, judge) {
    if (!textAt(configuration, 'clientConnection.kubeconfig')) {
      const [ours] = judge.listed('kubeconfig');
      judge.invalid(`makes the scheduler ignore --kubeconfig. Set clientConnection.kubeconfig to ${ours}`);
    }

    const isOneOfSeveral = selectMappings(configuration, 'profiles.*').length > 1;
    judge.unique(configuration, 'profiles.*.schedulerName');
    judge.each(configuration, 'profiles.*', (profile, at) => {
      if (isOneOfSeveral || profile.schedulerName === '') judge.require(profile, at, 'schedulerName');
      const share = Number(profile.percentageOfNodesToScore);
      if (share < 0 || share > 100) judge.invalid('takes 0 to 100', [...at, 'percentageOfNodesToScore']);
      judge.unique(profile, 'pluginConfig.*.name', at);
      judge.each(profile, 'pluginConfig.*', (entry, where) => judgePluginArguments(entry, where, judge), at);
      // Another image may have been built with other plugins.
      if (!/\/kube-scheduler:v[\d.]+$/.test(judge.image)) return;
      judge.each(profile, 'plugins', (plugins, where) => judgePlugins(plugins, where, judge), at);
      judge.each(profile, 'pluginConfig.*', (entry, where) => reportStranger(textAt(entry, 'name'), where, judge), at);
    });

    judge.each(configuration, 'extenders.*', (extender, at) => {
      if (extender.prioritizeVerb && !(Number(extender.weight) > 0)) judge.invalid('needs a weight of more than 0', at);
    });
    if (selectStrings(configuration, 'extenders.*.bindVerb').filter(Boolean).length > 1)
      judge.invalid('has several that bind. Keep one bindVerb', ['extenders']);
  },
};

function reportStranger(name: string, at: Key, judge: Judge): void {
  const known = Object.keys(judge.release.names.schedulerPlugins ?? {});
  if (known.includes(name)) return;
  const wayOut = closestTo(name, known).slice(0, -1) || ' Remove it';
  judge.report('input-ignored', `names no plugin that ${judge.release.run.name} has.${wayOut}`, at);
}

function judgePlugins(plugins: Mapping, at: Key, judge: Judge): void {
  const { release } = judge;
  const known = new Map(Object.entries(release.names.schedulerPlugins ?? {}));
  for (const point of Object.keys(plugins)) {
    judge.each(plugins, `${point}.enabled.*`, (plugin, where) => judge.require(plugin, where, 'name'), at);
    judge.unique(plugins, `${point}.enabled.*.name`, at);
    for (const [given, where] of selectWithKeys(plugins, `${point}.enabled.*.name`)) {
      const name = String(given);
      const points = known.get(name);
      if (!name) continue;
      if (!points) {
        const wayOut = closestTo(name, [...known.keys()]) || ' Remove it.';
        const message = `is ${name}, a plugin that the scheduler of ${release.run.name} does not have.${wayOut}`;
        judge.invalid((message + basisOf(release)).slice(0, -1), [...at, ...where]);
      } else if (point !== 'multiPoint' && !points.includes(point) && release === release.run) {
        judge.invalid(`is ${name}, which serves only ${points.join(', ')}. Move it`, [...at, ...where]);
      }
    }
  }

  const has = (point: string, list: string, ...names: string[]) =>
    selectStrings(plugins, `${point}.${list}.*.name`).some((name) => names.includes(name));
  for (const [point, name] of Object.entries(VITAL_PLUGINS)) {
    const isOffEverywhere = has('multiPoint', 'disabled', '*', name) && !has('multiPoint', 'enabled', name);
    if ((isOffEverywhere || has(point, 'disabled', '*', name)) && !has(point, 'enabled', name))
      judge.invalid(`leaves no plugin for ${point}. Enable ${name}`, at);
  }
}
