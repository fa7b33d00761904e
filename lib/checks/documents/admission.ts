import { posix } from 'node:path';
import { parseContent } from '../../protocol/content';
import { isMapping, type Mapping, selectMappings } from '../../spec/data';
import { closestTo, type Key } from '../../spec/findings';
import { YamlError } from '../../spec/yaml';
import { textAt } from '../pod-view';
import { CONFIGURED_PLUGINS } from '../settings/api-server';
import { PLUGINS } from './admission-plugins';
import { type DocumentKind, isEmpty, type Judge } from './judge';

export const admission: DocumentKind = {
  kind: 'AdmissionConfiguration',
  apiVersions: ['apiserver.config.k8s.io/v1', 'apiserver.k8s.io/v1alpha1'],

  rules(configuration, judge) {
    const [enabled, disabled] = [judge.listed('enable-admission-plugins'), judge.listed('disable-admission-plugins')];
    const entries = selectMappings(configuration, 'plugins.*').filter((one) => !isEmpty(one.path ?? one.configuration));
    for (const name of CONFIGURED_PLUGINS.filter((one) => enabled.includes(one))) {
      if (!entries.some((entry) => entry.name === name))
        judge.invalid(`has no settings for ${name}, which --enable-admission-plugins turns on. Add them`);
    }

    const known = judge.release.names.plugins ?? [];
    const seen = new Set<string>();
    judge.each(configuration, 'plugins.*', (plugin, at) => {
      const name = textAt(plugin, 'name');
      const { isOnByDefault, rules } = PLUGINS[name] ?? {};
      const ignored = (cause: string) => judge.report('input-ignored', `is not read, because ${cause}`, at);
      if (!known.includes(name))
        ignored(`no plugin has that name.${closestTo(name, known).slice(0, -1) || ' Remove it'}`);
      else if (seen.has(name)) ignored(`${name} has an entry further up. Merge the two`);
      else if (rules && !(isOnByDefault ? !disabled.includes(name) : enabled.includes(name))) ignored(`${name} is off`);
      else if (rules) judgePlugin(plugin, at, judge, rules);
      seen.add(name);
    });
  },
};

function judgePlugin(plugin: Mapping, at: Key, judge: Judge, rules: DocumentKind['rules']): void {
  if (isMapping(plugin.configuration)) return rules(plugin.configuration, judge, [...at, 'configuration']);
  if (plugin.configuration != null) return judge.invalid('must be a mapping', [...at, 'configuration']);

  const file = judge.fileOf(posix.resolve(posix.dirname(judge.file.path), textAt(plugin, 'path')));
  const documents = file && parseContent(file.content);
  if (!file || !documents) return;
  if (documents instanceof YamlError) judge.about(file).invalid(documents.message.replace(/\.$/, ''));
  else if (isMapping(documents[0])) rules(documents[0], judge.about(file), []);
}
