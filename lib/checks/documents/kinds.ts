import { admission } from './admission';
import { auditPolicy } from './audit-policy';
import { authentication } from './authentication';
import { authorization } from './authorization';
import { egressSelector, tracing } from './connections';
import { encryption } from './encryption';
import type { DocumentKind } from './judge';
import { kubeconfig } from './kubeconfig';
import { credentialProviders, kubeletConfiguration } from './kubelet';
import { schedulerConfiguration } from './scheduler';

const KINDS: [RegExp, DocumentKind][] = [
  [/^kube-apiserver audit-policy-file$/, auditPolicy],
  [/^kube-apiserver encryption-provider-config$/, encryption],
  [/^kube-apiserver authentication-config$/, authentication],
  [/^kube-apiserver admission-control-config-file$/, admission],
  [/^kube-apiserver authorization-config$/, authorization],
  [/^kube-apiserver egress-selector-config-file$/, egressSelector],
  [/^kube-apiserver tracing-config-file$/, tracing],
  [/^kubelet config$/, kubeletConfiguration],
  [/^kubelet image-credential-provider-config$/, credentialProviders],
  [/^kube-scheduler config$/, schedulerConfiguration],
  [/kubeconfig$|^kube-apiserver .*(-webhook-config-file|kubeConfigFile)$/, kubeconfig],
];

/** What kind of document a program's flag or field leads to. */
export function kindOf(program: string, field: string): DocumentKind | undefined {
  return KINDS.find(([pattern]) => pattern.test(`${program} ${field}`))?.[1];
}
