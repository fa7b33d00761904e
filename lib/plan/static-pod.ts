import { yaml } from '../protocol/content';
import { PATHS } from '../protocol/conventions';
import type { Content } from '../protocol/seed';
import type { Key } from '../spec/findings';
import type { CorePodOptions } from '../spec/options';
import { type FlagContext, formatFlag } from './flags';
import type { PlannedFile, PlannedFlag } from './model';
import { fewestMounts, type Mount, mountFor } from './mounts';
import { needsOf } from './needs';
import { Program } from './program';

export interface PodDefinition {
  readonly name: string;
  readonly options: CorePodOptions | undefined;
  readonly key: Key;
  readonly image: string;
  /** Without it, the image's entry point runs. */
  readonly executable?: string;
  readonly subcommand?: string;
  readonly cpu: string;
  readonly port: number;
  /** The paths of its health checks. Without them, the port is probed. */
  readonly health?: { readonly live: string; readonly ready?: string };
  readonly user?: number;
}

/** The node's own address, in a flag. */
export const HOST_ADDRESS = '$(HOST_IP)';

/** A static pod with one container on the host's network. Its mounts follow from its flags. */
export class StaticPod extends Program<CorePodOptions> {
  /** Mounts that no flag accounts for. */
  readonly mounts: Mount[] = [];
  /** A command that starts the executable. */
  readonly wrapper: string[] = [];

  constructor(
    context: FlagContext,
    readonly definition: PodDefinition,
  ) {
    super(context, definition.name, definition.options, definition.key);
  }

  get path(): string {
    return `${PATHS.manifests}/${this.name}.yaml`;
  }

  render(flags: readonly PlannedFlag[], fileAt: (path: string) => PlannedFile | undefined): Content {
    // The user is always set, so that whether a file is readable does not depend on the image.
    const { user = 0 } = this.definition;
    const mounts = fewestMounts([
      ...needsOf(flags, fileAt).map((need) => mountFor(need, fileAt(need.path))),
      ...this.mounts,
      ...(this.options?.mounts ?? []).map(({ path, writable }): Mount =>
        writable ? mountFor({ path, use: 'workspace' }) : { path, type: '' },
      ),
    ]);
    return yaml({
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: { name: this.name, namespace: 'kube-system', labels: { component: this.name, tier: 'control-plane' } },
      spec: {
        hostNetwork: true,
        // The number is set too, since kubelet does not resolve the class of a static pod:
        // kubernetes/kubernetes#113940.
        priority: 2_000_001_000,
        priorityClassName: 'system-node-critical',
        securityContext: {
          runAsUser: user,
          runAsGroup: user,
          seLinuxOptions: this.options?.seLinux ?? { type: 'spc_t', level: 's0' },
          seccompProfile: { type: 'RuntimeDefault' },
        },
        containers: [this.container(flags, mounts)],
        volumes: mounts.map(({ path, type }, i) => ({
          name: `host-${i}`,
          hostPath: { path, type: type || undefined },
        })),
      },
    });
  }

  private container(flags: readonly PlannedFlag[], mounts: Mount[]): object {
    const { image, executable, subcommand, cpu, port } = this.definition;
    const { requests, limits } = this.options?.resources ?? {};
    const env: object[] = this.environment.map(([name, value]) => ({ name, value }));
    if (flags.some((flag) => flag.value === HOST_ADDRESS)) {
      env.push({ name: 'HOST_IP', valueFrom: { fieldRef: { fieldPath: 'status.hostIP' } } });
    }
    return {
      name: this.name,
      image: this.options?.image ?? image,
      imagePullPolicy: 'IfNotPresent',
      command: executable && [...this.wrapper, executable],
      args: [...(subcommand ? [subcommand] : []), ...flags.map(formatFlag)],
      env: env.length > 0 ? env : undefined,
      ports: [{ containerPort: port, hostPort: port }],
      // With a limit and no request, Kubernetes takes the limit; our request might exceed it.
      resources: { requests: { ...(!limits?.cpu && { cpu }), ...requests }, limits },
      securityContext: { allowPrivilegeEscalation: false },
      ...this.probes(),
      volumeMounts: mounts.map(({ path, writable }, i) => ({
        name: `host-${i}`,
        mountPath: path,
        readOnly: !writable,
      })),
    };
  }

  private probes(): object {
    const { port, health } = this.definition;
    const probe = (path: string | undefined, periodSeconds: number, failureThreshold: number) => ({
      ...(path
        ? { httpGet: { scheme: 'HTTPS', host: '127.0.0.1', port, path } }
        : { tcpSocket: { host: '127.0.0.1', port } }),
      periodSeconds,
      timeoutSeconds: 15,
      failureThreshold,
    });
    return {
      startupProbe: probe(health?.live, 2, 150),
      livenessProbe: probe(health?.live, 10, 8),
      readinessProbe: health?.ready && probe(health.ready, 2, 3),
    };
  }
}
