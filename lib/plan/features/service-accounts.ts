import { value } from '../../protocol/conventions';
import { KEY_FILES } from '../../protocol/key-files';
import { ISSUER_PATHS } from '../../protocol/web-identity';
import { isDeployTime } from '../../spec/placeholders';
import type { Feature, NodeBuilder } from '../node-builder';

export const serviceAccounts: Feature = (node) => {
  const { serviceAccounts: options, network, iamRoles } = node.spec;
  // The default issuer is not the load balancer's name, because tokens would stop working if the load balancer were
  // replaced.
  const inCluster = `https://kubernetes.default.svc.${network.clusterDomain}`;
  const published = iamRoles ? publishedIssuer(node) : undefined;
  const signer = options?.issuer ?? published ?? inCluster;
  // The tokens from before the roles were turned on stay valid.
  const accepted = [...(published ? [published, inCluster] : []), ...(options?.extraIssuers ?? [])];
  const issuers = [...new Set([signer, ...accepted])];
  const privateKey = node.addKey(KEY_FILES.serviceAccountKey.key, 'signing-key', 'service-account');
  const publicKey = node.addKey(KEY_FILES.serviceAccountKey.trusted, 'signing-public-key', 'service-account');

  node.apiServer.flags
    .fix({ 'service-account-signing-key-file': privateKey })
    .repeat({ 'service-account-key-file': [publicKey], 'service-account-issuer': issuers })
    // A token's audience defaults to the issuer that was in force when it was made, so earlier issuers stay valid
    // audiences.
    .list({ 'api-audiences': issuers })
    .suggest({ 'service-account-extend-token-expiration': false });
  if (published && signer === published)
    node.apiServer.flags.suggest({ 'service-account-jwks-uri': signer + ISSUER_PATHS.keys });

  if (options?.issuerDocuments && !iamRoles) {
    const message = 'Without IAM roles for pods, nothing is written to issuerDocuments. Set iamRoles, or remove it.';
    node.findings.report('input-ignored', ['serviceAccounts', 'issuerDocuments'], message);
  }
};

/** The issuer that STS knows. */
function publishedIssuer({ spec, findings }: NodeBuilder): string {
  const { issuer, issuerDocuments } = spec.serviceAccounts ?? {};
  const key = ['serviceAccounts', 'issuer'];
  if (!issuerDocuments) {
    if (issuer) {
      const cause =
        'No pod can assume a role yet, since tokens are signed as serviceAccounts.issuer, which STS cannot verify';
      const wayOut = 'Move it to extraIssuers; or, if you serve that URL, set issuerDocuments';
      findings.report('setting-doubtful', key, `${cause}. ${wayOut}.`);
    }
    return value('issuer');
  }
  if (!issuer) {
    const message = 'serviceAccounts.issuerDocuments needs issuer, the URL at which you serve that folder. Add it.';
    findings.report('key-missing', ['serviceAccounts', 'issuerDocuments'], message);
  } else if (!isDeployTime(issuer) && !/^https:\/\/[^\s/:@?#]+(\/[^\s?#]*[^\s/?#])?$/.test(issuer)) {
    const message = 'IAM takes an issuer that starts with https://, and has no port, query or final slash. Change it.';
    findings.report('value-invalid', key, message);
  }
  return issuer ?? '';
}
