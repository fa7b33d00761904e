import { bytesOf, isInline } from '../protocol/content';
import type { NodeView } from './node-view';

const SECRETS: [RegExp, string][] = [
  [/-----BEGIN [A-Z ]*PRIVATE KEY( BLOCK)?-----|client-key-data"?: *[^\s<]/, 'a private key'],
  [/^kind: Secret$/m, 'a Kubernetes Secret'],
  [/^(?=[^]*kind"?: *"?EncryptionConfiguration)[^]*\bsecret"?: *"?[^\s<"]/, 'an encryption key'],
];

/**
 * Warns of a key or password in an inline or local file, since those go into `cdk.out` and the CDK's shared asset
 * bucket.
 */
export function checkSecrets({ plan, findings }: NodeView): void {
  for (const { path, content, origin } of plan.files) {
    if (origin.key.length === 0 || !isInline(content)) continue;
    const text = bytesOf(content).toString('latin1');
    const [, what] = SECRETS.find(([pattern]) => pattern.test(text)) ?? [];
    if (!what) continue;
    const message = `${path} holds ${what}, which would land in cdk.out and the asset bucket. Deliver it with secretArn.`;
    findings.report('secret-in-assembly', origin.key, message);
  }
}
