import { PATHS } from '../../protocol/conventions';
import { addWebhookKubeconfig } from '../kubeconfig';
import type { Feature } from '../node-builder';

/** A token webhook of the user's, in place of the IAM authenticator. */
export const tokenWebhook: Feature = (node) => {
  const { webhook } = node.spec.authentication;
  if (!webhook) return;
  const kubeconfig = addWebhookKubeconfig(node, PATHS.webhookKubeconfig, webhook, ['authentication', 'webhook']);
  node.apiServer.flags.suggest({ 'authentication-token-webhook-config-file': kubeconfig });
};
