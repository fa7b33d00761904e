import { posix } from 'node:path';
import { documentOf } from '../../protocol/content';
import { isMapping, type Mapping } from '../../spec/data';
import type { Key } from '../../spec/findings';
import { textAt } from '../pod-view';
import type { DocumentKind, Judge, Shape } from './judge';

const LEVELS = ['privileged', 'baseline', 'restricted'];
const MODES = ['enforce', 'audit', 'warn'];

const podSecurity: DocumentKind = {
  kind: 'PodSecurityConfiguration',
  apiVersions: ['v1', 'v1beta1', 'v1alpha1'].map((version) => `pod-security.admission.config.k8s.io/${version}`),
  fields: {
    defaults: Object.fromEntries(
      MODES.flatMap((mode): [string, Shape][] => [
        [mode, 'string'],
        [`${mode}-version`, 'string'],
      ]),
    ),
    exemptions: { usernames: ['string'], namespaces: ['string'], runtimeClasses: ['string'] },
  },
  rules(configuration, judge) {
    for (const mode of MODES) {
      const [level, version] = [
        textAt(configuration, `defaults.${mode}`),
        textAt(configuration, `defaults.${mode}-version`),
      ];
      if (level && !LEVELS.includes(level)) judge.invalid(`sets PodSecurity's ${mode} to none of ${LEVELS.join(', ')}`);
      if (!/^(latest|v1\.\d+|)$/.test(version))
        judge.invalid(`sets PodSecurity's ${mode}-version to neither latest nor a version such as v1.34`);
    }
  },
};

const eventRateLimit: DocumentKind = {
  kind: 'Configuration',
  apiVersions: ['eventratelimit.admission.k8s.io/v1alpha1'],
  lenient: true,
  fields: { limits: [{ type: 'string', qps: 'number', burst: 'number', cacheSize: 'number' }] },
  rules(configuration, judge) {
    judge.require(configuration, [], 'limits');
    judge.each(configuration, 'limits.*', (limit, at) => judge.require(limit, at, 'type', 'qps', 'burst'));
  },
};

const PLUGINS: Partial<Record<string, DocumentKind>> = { PodSecurity: podSecurity, EventRateLimit: eventRateLimit };

export const admission: DocumentKind = {
  kind: 'AdmissionConfiguration',
  apiVersions: ['apiserver.config.k8s.io/v1', 'apiserver.k8s.io/v1alpha1'],
  fields: { plugins: [{ name: 'string', path: 'string', configuration: 'any' }] },

  rules(configuration, judge) {
    const enabled = judge.flags.find(({ name }) => name === 'enable-admission-plugins')?.value.split(',') ?? [];
    judge.each(configuration, 'plugins.*', (plugin, at) => {
      const name = textAt(plugin, 'name');
      const kind = PLUGINS[name];
      // The API server reads only the configuration of plugins that are on, and PodSecurity is by default.
      if (kind && (name === 'PodSecurity' || enabled.includes(name))) judgePlugin(plugin, kind, judge, at);
    });
  },
};

function judgePlugin(plugin: Mapping, kind: DocumentKind, judge: Judge, at: Key): void {
  if (isMapping(plugin.configuration)) return judge.document(plugin.configuration, kind, [...at, 'configuration']);
  const file = judge.fileOf(posix.resolve(posix.dirname(judge.file.path), textAt(plugin, 'path')));
  const document = file && documentOf(file.content);
  if (file && isMapping(document)) judge.about(file).document(document, kind);
}
