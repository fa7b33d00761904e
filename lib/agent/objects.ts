import { PATHS } from '../protocol/conventions';
import { FIELD_MANAGER } from './api';
import { run, RUN_FOLDER } from './node';

export function apply(manifest: string): Promise<string> {
  const options = ['--server-side', '--force-conflicts', `--field-manager=${FIELD_MANAGER}`, '--validate=false'];
  const access = [
    `--kubeconfig=${PATHS.adminKubeconfig}`,
    `--cache-dir=${RUN_FOLDER}/kubectl`,
    '--request-timeout=30s',
  ];
  return run(PATHS.kubectl, ...access, 'apply', ...options, `--filename=${manifest}`);
}
