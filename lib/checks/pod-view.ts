import { posix } from 'node:path';
import type { PlannedFile, PlannedFlag } from '../plan/model';
import { isWithin } from '../protocol/conventions';
import { isMapping, type Mapping, select, selectMappings, selectStrings } from '../spec/data';

export interface VolumeMount {
  readonly volume: string;
  readonly mountPath: string;
  readonly readOnly: boolean;
  readonly host?: HostPath;
}

export interface HostPath {
  /** The volume's path, and the one that is mounted, which differs by the mount's `subPath`. */
  readonly root: string;
  readonly path: string;
  readonly type: string;
}

export interface Pod {
  readonly file: PlannedFile;
  readonly name: string;
  readonly namespace: string;
  readonly spec: Mapping;
  readonly containers: Container[];
}

/** A manifest's pod, however incomplete. Undefined if it is not a pod at all. */
export function readPod(file: PlannedFile, document: unknown): Pod | undefined {
  if (!isMapping(document) || document.kind !== 'Pod') return undefined;
  const [spec = {}] = selectMappings(document, 'spec');
  const containers = ['initContainers', 'containers'].flatMap((list) => selectMappings(spec, `${list}.*`));
  return {
    file,
    name: textAt(document, 'metadata.name'),
    namespace: textAt(document, 'metadata.namespace') || 'default',
    spec,
    containers: containers.map((container) => new Container(container, spec)),
  };
}

export class Container {
  readonly name: string;
  /** Its command and arguments. */
  readonly words: string[];
  readonly flags: PlannedFlag[];
  readonly mounts: VolumeMount[];

  constructor(
    readonly definition: Mapping,
    private readonly pod: Mapping,
  ) {
    this.name = textAt(definition, 'name');
    this.words = [...selectStrings(definition, 'command.*'), ...selectStrings(definition, 'args.*')];
    this.flags = this.words.flatMap((word, index) => {
      const [, name, value = this.words[index + 1] ?? ''] = /^--?([a-z][\w.-]*)(?:=(.*))?$/is.exec(word) ?? [];
      return name ? { name, value } : [];
    });
    this.mounts = selectMappings(definition, 'volumeMounts.*').map((mount) => this.readMount(mount));
  }

  /** The innermost mount that a path of the container is in. */
  mountOf(path: string): VolumeMount | undefined {
    return this.mounts
      .filter(({ mountPath }) => isWithin(path, mountPath))
      .sort((a, b) => b.mountPath.length - a.mountPath.length)[0];
  }

  hostPathOf(path: string): string | undefined {
    const mount = this.mountOf(path);
    return mount?.host && clean(posix.join(mount.host.path, posix.relative(mount.mountPath, path)));
  }

  /** The user that it runs as. An image's own user is not known at synth, and is taken to be root. */
  get uid(): number {
    return Number(this.security('runAsUser') ?? 0);
  }

  canRead({ mode, uid, gid }: PlannedFile): boolean {
    const capabilities = (list: string) => selectStrings(this.definition, `securityContext.capabilities.${list}.*`);
    const overrides = (list: string) =>
      capabilities(list).some((name) => /^(ALL|DAC_OVERRIDE|DAC_READ_SEARCH)$/.test(name));
    if (this.uid === 0 && (!overrides('drop') || overrides('add') || this.security('privileged') === true)) return true;

    const groups = [
      this.security('runAsGroup') ?? 0,
      this.security('fsGroup'),
      this.security('supplementalGroups'),
    ].flat();
    const bit = uid === this.uid ? 0o400 : groups.includes(gid) ? 0o040 : 0o004;
    return (parseInt(mode, 8) & bit) !== 0;
  }

  private security(field: string): unknown {
    return select([this.definition, this.pod], `*.securityContext.${field}`)[0];
  }

  private readMount(mount: Mapping): VolumeMount {
    const volume = textAt(mount, 'name');
    const source = selectMappings(this.pod, 'volumes.*').find(({ name }) => name === volume);
    const root = textAt(source, 'hostPath.path');
    const path = clean(posix.join(root, textAt(mount, 'subPath')));
    return {
      volume,
      mountPath: clean(textAt(mount, 'mountPath')),
      readOnly: mount.readOnly === true,
      host: root ? { path, root: clean(root), type: textAt(source, 'hostPath.type') } : undefined,
    };
  }
}

export function textAt(value: unknown, path: string): string {
  return selectStrings(value, path)[0] ?? '';
}

function clean(path: string): string {
  return path.replace(/\/+/g, '/').replace(/(.)\/$/, '$1');
}
