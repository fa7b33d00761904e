/** Reads from one of our static pods' manifests what kubelet would start. */
import { parse } from 'yaml';
import type { Command } from './process';

interface Probe {
  readonly httpGet?: { readonly scheme: string; readonly host: string; readonly port: number; readonly path: string };
  readonly tcpSocket?: { readonly host: string; readonly port: number };
}

interface Container {
  readonly image: string;
  readonly command?: string[];
  readonly args?: string[];
  readonly env?: { readonly name: string; readonly value?: string; readonly valueFrom?: object }[];
  readonly startupProbe: Probe;
  readonly readinessProbe?: Probe;
  readonly volumeMounts?: { readonly name: string; readonly mountPath: string; readonly readOnly: boolean }[];
}

export interface Pod {
  readonly securityContext: { readonly runAsUser: number; readonly runAsGroup: number };
  readonly containers: [Container];
  readonly volumes?: { readonly name: string; readonly hostPath: { readonly path: string; readonly type?: string } }[];
}

/** From an image's configuration. */
export interface ImageSettings {
  readonly Entrypoint?: string[] | null;
  readonly Env?: string[] | null;
  readonly WorkingDir?: string;
}

export function parsePod(manifest: string): Pod {
  return (parse(manifest) as { spec: Pod }).spec;
}

export function commandOfPod({ containers: [container] }: Pod, image: ImageSettings, address: string): Command {
  const own: Record<string, string> = {};
  const expand = (text: string) =>
    text.replace(/\$\$|\$\(([^)]+)\)/g, (whole, name?: string) => (name ? (own[name] ?? whole) : '$'));
  // The node's address is the only field that our pods refer to.
  for (const { name, value = '', valueFrom } of container.env ?? []) own[name] = valueFrom ? address : expand(value);

  const images = (image.Env ?? []).map((one) => one.split(/=(.*)/s, 2) as [string, string]);
  const words = [...(container.command?.map(expand) ?? image.Entrypoint ?? []), ...(container.args ?? []).map(expand)];
  return { words, env: { ...Object.fromEntries(images), ...own } };
}

export function mountsOf({ containers: [container], volumes = [] }: Pod) {
  return (container.volumeMounts ?? []).flatMap(({ name, mountPath, readOnly }) =>
    volumes.filter((volume) => volume.name === name).map(({ hostPath }) => ({ ...hostPath, mountPath, readOnly })),
  );
}
