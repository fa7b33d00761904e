/**
 * Every finding's stable code, with its severity. `docs/checks.md` explains each.
 * A fatal one is an error that cannot be acknowledged, because it leaves nothing whole to deploy.
 */
export const CODES = {
  // Reading
  'source-unreadable': 'fatal',
  'yaml-invalid': 'fatal',
  'limit-exceeded': 'fatal',
  'key-unknown': 'fatal',
  'key-missing': 'fatal',
  'keys-conflict': 'fatal',
  'value-invalid': 'fatal',
  'version-unsupported': 'fatal',
  'artifact-unpinned': 'fatal',

  // Flags
  'flag-refused': 'fatal',
  'flag-duplicate': 'fatal',
  'flag-migrated': 'notice',

  // Access
  'arn-path-dropped': 'notice',
  'mapping-skipped': 'warning',

  // Shape
  'subnets-unfit': 'fatal',
  'zones-too-few': 'error',

  // Documents
  'document-invalid': 'error',
} as const satisfies Record<string, 'fatal' | 'error' | 'warning' | 'notice'>;

export type Code = keyof typeof CODES;
