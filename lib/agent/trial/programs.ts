/**
 * Which programs a trial runs. They are only ever our own: a user's might act on something that a trial cannot fence
 * off.
 */
import type { AgentConfig } from '../../protocol/agent-config';

export interface Program {
  readonly name: string;
  readonly kind: 'unit' | 'pod';
  readonly needs?: string;
  /** It may never get healthy without AWS, so it is not worth a long wait. */
  readonly callsAws?: boolean;
}

/** Ours among `names`, each after the program that it needs. */
export function programsFor(names: readonly string[], config: AgentConfig): Program[] {
  const all = programsOf(config);
  const wanted = new Set(names);
  // containerd goes on running when its plugin for Kubernetes refuses a setting. It is kubelet that then exits.
  if (wanted.has('containerd')) wanted.add('kubelet');
  for (const { name, needs } of all.toReversed()) if (needs && wanted.has(name)) wanted.add(needs);
  return all.filter(({ name }) => wanted.has(name));
}

function programsOf({ member, etcd, login, controllers = [] }: AgentConfig): Program[] {
  const programs: Program[] = [
    { name: 'containerd', kind: 'unit' },
    { name: 'kubelet', kind: 'unit', needs: 'containerd' },
  ];
  if (member) programs.push({ name: 'etcd', kind: 'unit' });
  if (etcd) programs.push({ name: 'kube-apiserver', kind: 'pod', needs: 'etcd' });
  if (login) programs.push({ name: 'aws-iam-authenticator', kind: 'pod', callsAws: true });
  for (const { name } of controllers) {
    programs.push({ name, kind: 'pod', needs: 'kube-apiserver', callsAws: name === 'cloud-controller-manager' });
  }
  return programs;
}
