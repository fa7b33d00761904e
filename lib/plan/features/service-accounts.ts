import { text } from '../../protocol/content';
import { PATHS } from '../../protocol/conventions';
import { placeholder } from '../../spec/placeholders';
import type { Feature } from '../node-builder';

export const SERVICE_ACCOUNT_KEY = `${PATHS.pki}/sa.key`;

export const serviceAccounts: Feature = (node) => {
  const { serviceAccounts: options, network } = node.spec;
  // Not the load balancer's name: tokens would stop working if that were ever replaced.
  const issuer = options?.issuer ?? `https://kubernetes.default.svc.${network.clusterDomain}`;
  const issuers = [...new Set([issuer, ...(options?.extraIssuers ?? [])])];
  const privateKey = node.addFile(SERVICE_ACCOUNT_KEY, text(placeholder('signing-key', 'service-account')));
  const publicKey = node.addFile(`${PATHS.pki}/sa.pub`, text(placeholder('signing-public-key', 'service-account')));

  node.apiServer.flags
    .fix({ 'service-account-signing-key-file': privateKey })
    .repeat({ 'service-account-key-file': [publicKey], 'service-account-issuer': issuers })
    // A token's audience defaults to the issuer of its day, so the earlier ones have to stay valid too.
    .list({ 'api-audiences': issuers })
    .suggest({ 'service-account-extend-token-expiration': false });
};
