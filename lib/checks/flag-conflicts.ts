import { splitList } from '../plan/flags';
import type { PlannedFlag } from '../plan/model';

/** Pairs that a program refuses to start with. */
const EXCLUSIONS: Partial<Record<string, [string, RegExp][]>> = {
  'kube-apiserver': [
    ['authorization-config', /^authorization-(mode|webhook-.*)$/],
    ['service-account-signing-endpoint', /^service-account-(signing-)?key-file$/],
  ],
  'kube-controller-manager': [['cluster-signing-cert-file', /^cluster-signing-.+-(cert|key)-file$/]],
};

/** Authorization modes, each with the flag that it cannot do without and that is useless without it. */
const MODE_FILES = { Webhook: 'authorization-webhook-config-file', ABAC: 'authorization-policy-file' };

/** The flags that do not go with the others, each with the rest of a sentence. */
export function flagConflicts(
  program: string,
  flags: readonly PlannedFlag[],
): { flag: PlannedFlag; message: string }[] {
  const find = (name: string) => flags.find((flag) => flag.name === name);
  const conflicts: ReturnType<typeof flagConflicts> = [];

  for (const [name, others] of EXCLUSIONS[program] ?? []) {
    const [first, second] = [find(name), flags.find((flag) => others.test(flag.name))];
    if (!first || !second) continue;
    const [flag, other] = first.key ? [first, second] : [second, first];
    conflicts.push({ flag, message: `cannot be used together with --${other.name}. Remove it` });
  }
  if (program !== 'kube-apiserver') return conflicts;

  const disabled = find('disable-admission-plugins');
  const enabled = splitList(find('enable-admission-plugins')?.value ?? '');
  for (const plugin of splitList(disabled?.value ?? '').filter((one) => enabled.includes(one))) {
    if (disabled) conflicts.push({ flag: disabled, message: `names ${plugin}, which is also enabled. Take it out` });
  }

  const modes = find('authorization-mode');
  for (const [mode, name] of Object.entries(MODE_FILES)) {
    const [isOn, file] = [splitList(modes?.value ?? '').includes(mode), find(name)];
    if (modes && isOn && !file) conflicts.push({ flag: modes, message: `has ${mode}, which needs --${name}. Add it` });
    if (modes && !isOn && file)
      conflicts.push({ flag: file, message: `needs ${mode} in --authorization-mode. Add it` });
  }
  return conflicts;
}
