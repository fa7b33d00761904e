import { isDeepStrictEqual } from 'node:util';
import type { ApiAccess } from '../../protocol/agent-config';
import { kubernetes, ownNode } from '../api';
import type { Changes } from './changes';

interface Taint {
  readonly key: string;
  readonly value?: string;
  readonly effect: string;
}

interface Node {
  readonly metadata: { readonly resourceVersion: string };
  readonly spec: { readonly taints?: Taint[] };
}

/** Gives the Node the labels and taints that it would have registered with. Those that others have set stay. */
export async function updateRegistration(api: ApiAccess, { from, to }: Changes['node']): Promise<void> {
  if (isDeepStrictEqual(from, to)) return;
  const { metadata, spec } = await kubernetes<Node>(api, ownNode());

  const labels: Record<string, string | null> = {};
  for (const label of from.labels) labels[label.replace(/=.*/, '')] = null;
  for (const [name = '', value = ''] of to.labels.map((label) => label.split('='))) labels[name] = value;

  const ours = [...from.taints, ...to.taints].map(parseTaint);
  const others = (spec.taints ?? []).filter(
    (taint) => !ours.some((one) => one.key === taint.key && one.effect === taint.effect),
  );
  await kubernetes(api, ownNode(), 'PATCH', {
    // The list of taints is replaced whole, so it must not have changed meanwhile.
    metadata: { labels, resourceVersion: metadata.resourceVersion },
    spec: { taints: [...others, ...to.taints.map(parseTaint)] },
  });
}

function parseTaint(taint: string): Taint {
  const [, key = '', value, effect = ''] = /^([^=:]+)(?:=([^:]*))?:(\w+)$/.exec(taint) ?? [];
  return { key, value, effect };
}
