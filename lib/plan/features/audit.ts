import { yaml } from '../../protocol/content';
import { readDocuments } from '../../spec/assets';
import { addWebhookKubeconfig } from '../kubeconfig';
import type { Feature } from '../node-builder';

const POLICY = '/etc/kubernetes/audit-policy.yaml';

export const audit: Feature = (node) => {
  const { policyFile, logPath, webhook } = node.spec.audit ?? {};
  const { flags } = node.apiServer;

  const policy = policyFile
    ? node.addDocument(POLICY, policyFile, ['audit', 'policyFile'])
    : node.addFile(POLICY, yaml(...readDocuments('audit-policy')));
  flags.suggest({ 'audit-log-maxage': 30, 'audit-log-maxbackup': 10, 'audit-log-maxsize': 100 });
  flags.option('audit-policy-file', policy, policyFile && ['audit', 'policyFile']);
  flags.option('audit-log-path', logPath ?? '/var/log/kubernetes/audit/audit.log', logPath && ['audit', 'logPath']);

  if (webhook) {
    const key = ['audit', 'webhook'];
    flags.option(
      'audit-webhook-config-file',
      addWebhookKubeconfig(node, '/etc/kubernetes/audit-webhook.conf', webhook, key),
      key,
    );
  }
};
