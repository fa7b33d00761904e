import { gzipSync } from 'fflate';
import { readAsset } from '../spec/assets';

/** All that the seeder has to know before it can read the store. */
export interface SeederSettings {
  readonly bucket: string;
  readonly region: string;
  readonly urlSuffix: string;
  /**
   * What to boot: the key of a revision's index, which ends in its digest, or the key of an assignment, which names a
   * revision for the slot.
   */
  readonly boots: { readonly revision: string } | { readonly assignment: string; readonly slot: string };
  readonly gatedUnits: readonly string[];
  readonly bootSeconds: number;
  /** Where to report. A seed for a group that CloudFormation does not wait for has none. */
  readonly signal?: { readonly stack: string; readonly creationWait: string; readonly group: string };
  readonly proxy?: string;
}

/** A cloud-init boothook. Unlike `bootcmd`, it cannot be replaced by another part of the user data. */
export function boothook(settings: SeederSettings): string {
  const { revision, assignment, slot } = { revision: '', assignment: '', slot: '', ...settings.boots };
  const variables = {
    BUCKET: settings.bucket,
    REGION: settings.region,
    URL_SUFFIX: settings.urlSuffix,
    REVISION: revision,
    ASSIGNMENT: assignment,
    SLOT: slot,
    GATED_UNITS: settings.gatedUnits.join(' '),
    BOOT_SECONDS: String(settings.bootSeconds),
    STACK: settings.signal?.stack ?? '',
    CREATION_WAIT: settings.signal?.creationWait ?? '',
    GROUP: settings.signal?.group ?? '',
    PROXY: settings.proxy ?? '',
  };
  const lines = Object.entries(variables).map(([name, value]) => `${name}='${value.replaceAll("'", "'\\''")}'`);

  // Not zlib, whose output differs between machines: user data that changes rolls the nodes.
  const seeder = Buffer.from(gzipSync(Buffer.from(script('seeder.sh')), { level: 9, mtime: 0 })).toString('base64');
  return `#cloud-boothook\n${script('boothook.sh')}`
    .replace('@SEEDER@', seeder.replace(/.{120}(?=.)/g, '$&\n'))
    .replace('@SETTINGS@', () => lines.join('\n'));
}

/** A script with its parts inlined. Comments, indentation and blank lines are dropped, since EC2 limits user data. */
function script(name: string): string {
  const whole = readAsset(name).replace(/^source assets\/(.*)\n/gm, (_, part: string) => readAsset(part));
  return whole.replace(/^ *#(?!!).*\n/gm, '').replace(/^\s+/gm, '');
}

const BOUNDARY = '==kubeseed==';

/** The boothook, followed by user data of any form that cloud-init reads. */
export function combineUserData(hook: string, existing: string): string {
  // cloud-init tells what a plain part is by its first line. One that is MIME itself brings its own headers.
  const headers = /^(content-type|mime-version):/i.test(existing)
    ? ''
    : 'Content-Type: text/plain; charset="utf-8"\n\n';
  const parts = [`Content-Type: text/cloud-boothook; charset="utf-8"\n\n${hook}`, headers + existing];
  return [
    `Content-Type: multipart/mixed; boundary="${BOUNDARY}"\nMIME-Version: 1.0\n`,
    ...parts.map((part) => `--${BOUNDARY}\n${part}`),
    `--${BOUNDARY}--\n`,
  ].join('\n');
}
