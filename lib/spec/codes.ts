/**
 * Every finding's stable code, with its severity. `docs/checks.md` explains each.
 * A fatal one is an error that cannot be acknowledged, because it leaves nothing whole to deploy.
 */
export const CODES = {
  // Reading
  'source-unreadable': 'fatal',
  'yaml-invalid': 'fatal',
  'limit-exceeded': 'fatal',
  'limit-near': 'warning',
  'quota-exceeded': 'warning',
  'key-unknown': 'fatal',
  'key-missing': 'fatal',
  'keys-conflict': 'fatal',
  'value-invalid': 'fatal',
  'version-unsupported': 'fatal',
  'artifact-unpinned': 'fatal',
  'acknowledgement-void': 'warning',
  'input-ignored': 'warning',

  // Files
  'path-invalid': 'fatal',
  'path-conflict': 'fatal',
  'path-reserved': 'error',
  'flag-file-missing': 'error',
  'file-not-mounted': 'error',
  'file-unreadable': 'error',
  'file-doubtful': 'warning',
  'host-path-missing': 'error',
  'mount-conflict': 'error',

  // Order
  'manifest-invalid': 'error',
  'pod-name-conflict': 'error',
  'pod-needs-api': 'error',
  'pod-needs-network': 'warning',
  'needs-cluster-network': 'error',
  'socket-unserved': 'error',
  'webhook-doubtful': 'warning',
  'port-conflict': 'error',
  'ports-assumed': 'notice',
  'image-pulled-at-boot': 'warning',

  // Flags
  'flag-refused': 'fatal',
  'flag-duplicate': 'fatal',
  'flag-migrated': 'notice',
  'flag-unknown': 'error',
  'flag-removed': 'error',
  'flag-value-invalid': 'error',
  'flags-conflict': 'error',
  'flag-unverified': 'warning',
  'setting-breaks-boot': 'error',
  'setting-doubtful': 'warning',

  // Documents
  'document-invalid': 'error',
  'document-field-ignored': 'warning',
  'certificate-invalid': 'error',
  'certificate-expired': 'error',
  'root-expired': 'warning',
  'secret-in-assembly': 'warning',
  'unit-invalid': 'error',
  'unit-doubtful': 'warning',
  'object-invalid': 'error',
  'object-doubtful': 'warning',

  // Access
  'arn-invalid': 'error',
  'arn-path-dropped': 'notice',
  'identity-duplicate': 'error',
  'identity-reserved': 'error',
  'mapping-skipped': 'warning',
  'mapping-doubtful': 'warning',
  'mapping-of-nodes': 'warning',
  'endpoint-closed': 'error',
  'access-wide-open': 'warning',

  // Shape
  'ranges-overlap': 'error',
  'range-hidden': 'warning',
  'range-unfit': 'error',
  'masters-even': 'error',
  'subnets-unfit': 'fatal',
  'zones-too-few': 'error',
  'architecture-mismatch': 'error',
  'version-skew': 'error',
  'instance-type-unfit': 'error',

  // What synth cannot know
  'not-checked': 'notice',
} as const satisfies Record<string, 'fatal' | 'error' | 'warning' | 'notice'>;

export type Code = keyof typeof CODES;
