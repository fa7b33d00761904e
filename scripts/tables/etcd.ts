import { required } from '../../lib/required';
import { FORMER_FLAGS } from './former-names';
import type { Names } from '../../lib/checks/releases/tables';
import { ask } from './ask';
import { etcdFlags } from './flags';

/** `command` ends in the program, which runs without its loader too. */
export async function etcdTables(command: string[]): Promise<{ version: string; names: Names }> {
  const etcd = command.at(-1) ?? 'etcd';
  const version = required(/\d+\.\d+\.\d+/.exec(await ask(etcd, '--version'))?.[0], "etcd's version");
  return { version, names: { programs: { etcd: await etcdFlags(etcd, FORMER_FLAGS.etcd ?? []) } } };
}
