/** The fields and types of each configuration file, from the Go types of the program that reads it. */
import { join } from 'node:path';
import type { Shapes } from '../../lib/checks/releases/tables';
import type { Fields, Scalar, Shape } from '../../lib/checks/shapes';
import { GoProgram, type GoType } from './go-types';

const SERVER = 'k8s.io/apiserver/pkg';
const PLUGINS = 'k8s.io/kubernetes/plugin/pkg/admission';

/** For each program: an API group, the package whose subpackages are its versions, and the kinds to take from them. */
const GROUPS: Record<string, [group: string, parent: string, kinds: RegExp][]> = {
  kubelet: [['kubelet.config.k8s.io', 'k8s.io/kubelet/config', /^(KubeletConfiguration|CredentialProviderConfig)$/]],
  'kube-scheduler': [['kubescheduler.config.k8s.io', 'k8s.io/kube-scheduler/config', /Configuration$|Args$/]],
  'kube-apiserver': [
    [
      'apiserver.config.k8s.io',
      `${SERVER}/apis/apiserver`,
      /^(Admission|Auth\w+tion|Encryption|Tracing)Configuration$/,
    ],
    ['apiserver.k8s.io', `${SERVER}/apis/apiserver`, /^(Admission|EgressSelector|Tracing)Configuration$/],
    ['apiserver.config.k8s.io', `${SERVER}/admission/plugin/resourcequota/apis/resourcequota`, /^Configuration$/],
    [
      'apiserver.config.k8s.io',
      `${SERVER}/admission/plugin/webhook/config/apis/webhookadmission`,
      /^WebhookAdmission$/,
    ],
    ['audit.k8s.io', `${SERVER}/apis/audit`, /^Policy$/],
    ['pod-security.admission.config.k8s.io', 'k8s.io/pod-security-admission/admission/api', /Configuration$/],
    ['eventratelimit.admission.k8s.io', `${PLUGINS}/eventratelimit/apis/eventratelimit`, /^Configuration$/],
    ['', 'k8s.io/client-go/tools/clientcmd/api', /^Config$/],
  ],
};

/** The types that decode themselves. One that is not listed stops the script. */
const OWN_FORMATS: Partial<Record<string, Scalar>> = {
  Duration: 'duration',
  TimeOrMetaDuration: 'duration-or-number',
  Quantity: 'quantity',
  QuantityValue: 'quantity',
  IntOrString: 'int-or-string',
  Time: 'time',
  RawExtension: 'any',
  Unknown: 'any',
  FieldsV1: 'any',
};

const SCALARS: [RegExp, Scalar][] = [
  [/^string$/, 'string'],
  [/^bool$/, 'boolean'],
  [/^int32$/, 'int32'],
  [/^int(64)?$/, 'int64'],
  [/^uint/, 'unsigned'],
  [/^float/, 'number'],
];

export function configurationShapes(folder: string): Shapes {
  const shapes: Shapes = { kinds: {}, definitions: {} };
  for (const [program, groups] of Object.entries(GROUPS)) {
    const { structs } = new GoProgram(join(folder, program));
    for (const [name, type] of [...structs].sort(([a], [b]) => (a < b ? -1 : 1))) {
      const [, parent, version = '', kind = ''] = /^(.*)\/(v\d\w*)\.(\w+)$/.exec(name) ?? [];
      for (const [group] of groups.filter((one) => one[1] === parent && one[2].test(kind))) {
        shapeOf(type, shapes.definitions);
        (shapes.kinds[group ? `${group}/${version}` : version] ??= {})[kind] = name;
      }
    }
  }
  return shapes;
}

function shapeOf(type: GoType, definitions: Shapes['definitions']): Shape {
  const { kind, name } = type;
  if (kind === 'pointer') return shapeOf(type.element, definitions);
  if (type.decodesItself) return OWN_FORMATS[name.replace(/.*\./, '')] ?? unknown(name);
  if (kind === 'slice') return type.element.kind === 'uint8' ? 'bytes' : [shapeOf(type.element, definitions)];
  if (kind === 'map') return { '*': shapeOf(type.element, definitions) };
  if (kind !== 'struct') return SCALARS.find(([pattern]) => pattern.test(kind))?.[1] ?? unknown(name);
  definitions[name] ??= fieldsOf(type, definitions);
  return `#${name}` as Shape;
}

/** By the rules of Go's encoding/json. */
function fieldsOf(struct: GoType, definitions: Shapes['definitions']): Fields {
  const entries = struct.fields.flatMap(({ name, tag, type, isEmbedded }): [string, Shape][] => {
    const given = /\bjson:"([^",]*)/.exec(tag)?.[1];
    if (given === '-') return [];
    if (isEmbedded && !given) return Object.entries(fieldsOf(type, definitions));
    return [[given || name, shapeOf(type, definitions)]];
  });
  return Object.fromEntries(entries);
}

function unknown(name: string): never {
  throw new Error(`The format of the Go type ${name} is not known`);
}
