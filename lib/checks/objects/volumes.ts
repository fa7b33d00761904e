/** A pod's volumes, and its containers' mounts of them. */
import { selectStrings } from '../../spec/data';
import { DNS_LABEL } from './metadata';
import { all, at, atMostOne, faultOf, type Form, given, needs, oneOf, type Rule, text, unique } from './rules';

const climbs = (path: string) => path.split('/').includes('..');
const RELATIVE_PATH: Form = [(path) => !path.startsWith('/') && !climbs(path), 'a relative path without ..'];
const HOST_PATH_TYPES = [
  'Directory',
  'DirectoryOrCreate',
  'File',
  'FileOrCreate',
  'Socket',
  'CharDevice',
  'BlockDevice',
];

const mode: Rule = (value) =>
  faultOf((Number(value) < 0 || Number(value) > 0o777) && 'must be at most 0777. Write it in octal, with a leading 0');

const volume = all(
  needs('name'),
  text('name', DNS_LABEL),
  // A volume with no source at all is an emptyDir.
  given((one) => atMostOne(...Object.keys(one).filter((field) => field !== 'name'))),
  at(
    'hostPath',
    needs('path'),
    text('path', [(path) => !climbs(path), 'a path without ..']),
    oneOf('type', ...HOST_PATH_TYPES),
  ),
  at('configMap', needs('name')),
  at('secret', needs('secretName')),
  at('persistentVolumeClaim', needs('claimName')),
  at('nfs', needs('server', 'path')),
  at('csi', needs('driver')),
  at('configMap|secret.items.*', needs('key')),
  at('configMap|secret|downwardAPI.items.*', needs('path'), text('path', RELATIVE_PATH), at('mode', mode)),
  at('configMap|secret|downwardAPI|projected.defaultMode', mode),
);

const mount = all(
  needs('name', 'mountPath'),
  text('subPath|subPathExpr', RELATIVE_PATH),
  atMostOne('subPath', 'subPathExpr'),
  oneOf('mountPropagation', 'None', 'HostToContainer', 'Bidirectional'),
);

/** `claims` are the volumes that a StatefulSet adds to its pods. */
export function volumesAndMounts(claims: readonly string[]): Rule {
  return given((spec) => {
    const names = new Set([...claims, ...selectStrings(spec, 'volumes.*.name')]);
    const isDeclared: Rule = (name) =>
      faultOf(typeof name === 'string' && !names.has(name) && `names ${name}, which is not among its volumes. Add it`);
    return all(
      at('volumes.*', volume),
      unique('volumes.*', 'name'),
      at('initContainers|containers.*.volumeMounts.*', mount, at('name', isDeclared)),
    );
  });
}
