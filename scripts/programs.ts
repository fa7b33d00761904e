/** What the boot tests and the benchmark run, besides the rehearsal's own programs. */
import { condaPrograms, debianSystem, GUEST } from '../lib/rehearsal/tools/packages';

/** Stands in for a user's own image: cloud-init 22, curl 7.88, and a container runtime already installed. */
export function olderSystem(): Promise<string> {
  return debianSystem('bookworm', [...GUEST, 'containerd']);
}

export function moto(): Promise<string> {
  return condaPrograms('moto', ['moto=5.1.22', 'flask', 'flask-cors'], { withDependencies: true });
}

/** The AWS CLI, and GNU time. */
export function yardsticks(): Promise<string> {
  return condaPrograms('yardsticks', ['awscli=2.36.47', 'time'], { withDependencies: true });
}

export function actionlint(): Promise<string> {
  return condaPrograms('actionlint', ['actionlint=1.7.12']);
}

export function cfnLint(): Promise<string> {
  return condaPrograms('cfn-lint', ['cfn-lint=1.47.1'], { withDependencies: true });
}
