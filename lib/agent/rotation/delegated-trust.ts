import type { ApiAccess } from '../../protocol/agent-config';
import { KEY_FILES } from '../../protocol/key-files';
import { kubernetes } from '../api';
import { certificatesIn, issuingGeneration, trustedGenerations } from '../authorities';

/** Aggregated API servers read from this ConfigMap which authorities to trust. */
const CONFIG_MAP = '/api/v1/namespaces/kube-system/configmaps/extension-apiserver-authentication';
const FIELDS = {
  'client-ca-file': KEY_FILES.clusterCa.trusted,
  'requestheader-client-ca-file': KEY_FILES.frontProxyCa.trusted,
};

interface ConfigMap {
  readonly metadata: { readonly resourceVersion: string };
  readonly data?: Partial<Record<string, string>>;
}

/**
 * Takes dropped authorities out of that ConfigMap. The API server only ever adds to it (kubernetes/kubernetes#82429),
 * so they would stay trusted for 20 years.
 */
export async function forgetDroppedAuthorities(api: ApiAccess): Promise<void> {
  const rotated = Object.entries(FIELDS)
    .map(([field, file]) => ({ field, oldest: Math.min(...trustedGenerations(file)) }))
    .filter(({ oldest }) => oldest > 1);
  if (rotated.length === 0) return;

  const { metadata, data = {} } = await kubernetes<ConfigMap>(api, CONFIG_MAP);
  const changes = rotated.flatMap(({ field, oldest }) => {
    const listed = certificatesIn(data[field] ?? '');
    const kept = listed.filter((one) => (issuingGeneration(one) ?? Infinity) >= oldest);
    return kept.length < listed.length ? [[field, kept.join('')] as const] : [];
  });
  if (changes.length === 0) return;
  const { resourceVersion } = metadata;
  await kubernetes(api, CONFIG_MAP, 'PATCH', { metadata: { resourceVersion }, data: Object.fromEntries(changes) });
  console.log('kubeseed: aggregated API servers no longer trust the dropped authorities');
}
