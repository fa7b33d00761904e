/** Finds the paths that a program needs: those its flags name, and those named inside these files in turn. */
import { posix } from 'node:path';
import { documentOf } from '../protocol/content';
import { selectStrings } from '../spec/data';
import { splitList } from './flags';
import type { PlannedFile, PlannedFlag } from './model';

/** `output` is a file that the program writes, and `workspace` a folder that it writes in. */
export type Use = 'file' | 'folder' | 'socket' | 'output' | 'workspace';

export interface Need {
  readonly path: string;
  readonly use: Use;
  /** The flag that leads to it. */
  readonly flag: PlannedFlag;
  /** The file that names it, unless the flag itself does. */
  readonly via?: PlannedFile;
  /** The name of the flag, or the dotted path of the field, that holds it. */
  readonly field: string;
}

const FLAG_USES: [RegExp, Use][] = [
  [/^(audit-log-path|log-file|lock-file|write-config-to|debug-socket-path|generate-kubeconfig)$/, 'output'],
  [/^(cert|data|wal|root|volume-plugin|flex-volume-plugin)-dir$/, 'workspace'],
  [/^(service-account-signing|container-runtime|image-service)-endpoint$/, 'socket'],
  [/-dir$/, 'folder'],
  [/(^|-)((ca|cert|key)?file|(kube)?config|certificate(-authority)?)$/, 'file'],
  [/^(kubelet-client-key|tls-sni-cert-key|resolv-conf|pv-recycler-pod-template-filepath-\w+)$/, 'file'],
];

/** Flags whose names look like a file's, but which take something else. */
const NOT_PATHS = /^(runtime-config|seccomp-default|fail-.*|exit-on-.*|enable-.*)$/;

/** Where configuration files name other paths. */
const FIELDS: Record<'file' | 'socket', string[]> = {
  file: [
    'clusters.*.cluster.certificate-authority',
    ...['client-certificate', 'client-key', 'tokenFile'].map((field) => `users.*.user.${field}`),
    'plugins.*.path',
    ...['', 'plugins.*.configuration.'].flatMap((parent) => [
      `${parent}kubeConfigFile`,
      `${parent}imagePolicy.kubeConfigFile`,
    ]),
    'authorizers.*.webhook.connectionInfo.kubeConfigFile',
    ...['caBundle', 'clientCert', 'clientKey'].map(
      (field) => `egressSelections.*.connection.transport.tcp.tlsConfig.${field}`,
    ),
    'clientConnection.kubeconfig',
    'authentication.x509.clientCAFile',
    'tlsCertFile',
    'tlsPrivateKeyFile',
  ],
  socket: [
    'resources.*.providers.*.kms.endpoint',
    'egressSelections.*.connection.transport.uds.udsName',
    'containerRuntimeEndpoint',
    'imageServiceEndpoint',
  ],
};

/** Only kubeconfigs and admission configurations take a relative path as relative to themselves. */
const RESOLVES_RELATIVE = /^(clusters|users|plugins\.\*\.path)/;

export function needsOf(flags: readonly PlannedFlag[], fileAt: (path: string) => PlannedFile | undefined): Need[] {
  const bootstraps = flags.some(({ name }) => name === 'bootstrap-kubeconfig');
  const needs = flags.flatMap((flag) => namedByFlag(flag, bootstraps));
  const read = new Set<PlannedFile>();
  // The list grows while it is walked.
  for (const { path, use, flag } of needs) {
    const via = use === 'file' ? fileAt(path) : undefined;
    if (!via || read.has(via)) continue;
    read.add(via);
    needs.push(...namedInFile(via).map((named) => ({ ...named, flag, via })));
  }
  return needs;
}

function namedByFlag(flag: PlannedFlag, bootstraps: boolean): Need[] {
  // kubelet writes its own kubeconfig, from the bootstrap one.
  const written = bootstraps && flag.name === 'kubeconfig';
  const use = written ? 'output' : FLAG_USES.find(([pattern]) => pattern.test(flag.name))?.[1];
  if (!use || NOT_PATHS.test(flag.name)) return [];

  const paths = flag.name === 'tls-sni-cert-key' ? splitList(flag.value.replace(/:.*/, '')) : [flag.value];
  return paths
    .flatMap((path) => (path === '-' ? [] : toNeed(path, use)))
    .map((need) => ({ ...need, flag, field: flag.name }));
}

function namedInFile(file: PlannedFile): Pick<Need, 'path' | 'use' | 'field'>[] {
  // A text file of ours is a key, a certificate or TOML, and names no paths. The documents that we generate have the
  // kind `yaml`.
  if (file.content.kind === 'text' && file.origin.key.length === 0) return [];
  const document = documentOf(file.content);
  return (['file', 'socket'] as const).flatMap((use) =>
    FIELDS[use].flatMap((field) =>
      selectStrings(document, field).flatMap((path) =>
        toNeed(path && RESOLVES_RELATIVE.test(field) ? posix.resolve(posix.dirname(file.path), path) : path, use).map(
          (need) => ({ ...need, field }),
        ),
      ),
    ),
  );
}

function toNeed(named: string, use: Use): Pick<Need, 'path' | 'use'>[] {
  const path = use === 'socket' ? named.replace(/^unix:\/\//i, '') : named;
  // An abstract socket lives in the network namespace, not on disk.
  return path === '' || (use === 'socket' && /^\/?@/.test(path)) ? [] : [{ path, use }];
}
