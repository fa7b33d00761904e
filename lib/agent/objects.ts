import { existsSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { PATHS } from '../protocol/conventions';
import { sha256OfFile } from '../store/digest';
import { run, RUN_FOLDER } from './node';

const APPLIED = `${RUN_FOLDER}/applied-addons`;

export function apply(manifest: string): Promise<string> {
  const options = ['--server-side', '--force-conflicts', '--field-manager=kubeseed', '--validate=false'];
  const access = [
    `--kubeconfig=${PATHS.adminKubeconfig}`,
    `--cache-dir=${RUN_FOLDER}/kubectl`,
    '--request-timeout=30s',
  ];
  return run(PATHS.kubectl, ...access, 'apply', ...options, `--filename=${manifest}`);
}

/** Applies the add-ons, unless this very text has gone in whole since the boot. */
export async function applyAddons(manifest: string): Promise<void> {
  // During an upgrade, the store has only those of the other version.
  if (!existsSync(manifest) || statSync(manifest).size === 0) return;
  const hash = await sha256OfFile(manifest);
  if (existsSync(APPLIED) && readFileSync(APPLIED, 'utf8') === hash) return;
  await apply(manifest);
  writeFileSync(APPLIED, hash);
  console.log('kubeseed: the add-ons are applied');
}

export function forgetAddons(): void {
  rmSync(APPLIED, { force: true });
}
