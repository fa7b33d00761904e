import { posix } from 'node:path';
import { rawTextOf } from '../../protocol/content';
import { type Mapping, selectMappings } from '../../spec/data';
import type { Key } from '../../spec/findings';
import { isDeployTime } from '../../spec/placeholders';
import { textAt } from '../pod-view';
import { decodeBase64 } from '../shapes';
import { type DocumentKind, type Judge } from './judge';
import { judgePair, judgeRoots } from './pem';

export const kubeconfig: DocumentKind = {
  kind: 'Config',
  apiVersions: ['v1'],
  lenient: true,
  mayOmit: ['apiVersion', 'kind'],

  rules(config, judge) {
    const named = (list: string, name: string) =>
      selectMappings(config, `${list}.*`).find((entry) => textAt(entry, 'name') === name);
    const current = textAt(config, 'current-context');
    const context = named('contexts', current);
    // With no context at all, the entries without a name count. Webhook kubeconfigs are often written so.
    if (!context && (current || !named('clusters', ''))) {
      judge.invalid(current ? `has no context called ${current}. Add it` : 'has no current-context. Add one');
    } else if (!named('clusters', textAt(context, 'context.cluster'))?.cluster) {
      judge.invalid('has a current context whose cluster is not among its clusters, or is empty. Correct it');
    }

    judge.each(config, 'clusters.*.cluster', (cluster, at) => {
      judge.require(cluster, at, 'server');
      const roots = embedded(cluster, 'certificate-authority', at, judge);
      if (roots) judgeRoots(judge, roots, [...at, 'certificate-authority-data']);
      if (cluster['insecure-skip-tls-verify'] === true && (roots ?? cluster['certificate-authority'])) {
        judge.invalid('has both a certificate authority and insecure-skip-tls-verify. Keep one', at);
      }
    });

    judge.each(config, 'users.*.user', (user, at) => {
      const [certificate, key] = ['client-certificate', 'client-key'].map((field) => {
        const file = judge.fileOf(posix.resolve(posix.dirname(judge.file.path), textAt(user, field)));
        return embedded(user, field, at, judge) ?? (file && rawTextOf(file.content));
      });
      const has = (field: string) => Boolean(user[field] ?? user[`${field}-data`]);
      if (has('client-certificate') && !has('client-key'))
        judge.invalid('has a client certificate and no key. Add it', at);
      if (certificate) judgePair(judge, certificate, key, at);
    });
  },
};

/** The text in a `-data` field. */
function embedded(holder: Mapping, field: string, at: Key, judge: Judge): string | undefined {
  const data = textAt(holder, `${field}-data`);
  if (!data || isDeployTime(data)) return undefined;
  if (holder[field]) judge.invalid(`has both ${field} and ${field}-data. Keep one`, at);
  return decodeBase64(data)?.toString();
}
