/** Files that are seeded byte for byte, and whether the API server starts on them. */
import { generateKeyPairSync } from 'node:crypto';

const RSA = generateKeyPairSync('rsa', { modulusLength: 2048 }).publicKey;

export const POLICY = 'apiVersion: audit.k8s.io/v1\nkind: Policy\nrules: [{ level: Metadata }]\n';
const FLOW_POLICY = '{ apiVersion: audit.k8s.io/v1, kind: Policy, rules: [{ level: Metadata }] }\n';
const ADMISSION = 'apiVersion: apiserver.config.k8s.io/v1\nkind: AdmissionConfiguration\n';
const KUBECONFIG = '{ apiVersion: v1, kind: Config, clusters: [{ cluster: { server: "https://a.example.com" } }] }\n';

const utf16 = (text) => Buffer.from(text, 'utf16le');
const indented = (text) => text.replace(/^(?=.)/gm, '  ');

/** A name, a flag, its file, and the one finding. The API server exits exactly where that is an error. */
export function textCases({ root, key }): [string, string, string | Buffer, RegExp?][] {
  const rows = (flag, cases) => cases.map(([name, ...rest]) => [name, flag, ...rest]);
  return [
    ...rows('audit-policy-file', [
      ['a policy in UTF-16', utf16(`\ufeff${POLICY.replaceAll('\n', '\r\n')}`)],
      ['a policy in UTF-16 without a BOM', utf16(POLICY), /^error .*UTF-16 without a BOM/],
      ['a policy with a repeated key', `rules:\n${POLICY}`, /^warning input-ignored.*rules, that stands twice/],
      ['a policy with a tag', POLICY.replace('Metadata', '!Ref Metadata'), /^warning input-ignored.*!Ref/],
      ['a policy after an empty document', `---\n# none\n---\n${POLICY}`, /^error .*empty document/],
      ['a policy before an empty document', `---\n${POLICY}---\n# none\n`],
      ['a policy with a tab on a blank line', `${POLICY}\t\n`, /^error .*tab/],
      ['a policy in braces', FLOW_POLICY, /^error .*is not JSON/],
      ['a policy in braces after a BOM', `\ufeff${FLOW_POLICY}`],
    ]),
    ...rows('admission-control-config-file', [
      ['a strict file with a repeated key', `${ADMISSION}plugins:\nplugins: []`, /^error .*stands twice/],
      ['a strict file that overrides a merge', `${ADMISSION}<<: { plugins: [] }\nplugins: []`, /^error .*<< sets too/],
    ]),
    ['a kubeconfig in braces', 'audit-webhook-config-file', KUBECONFIG],
    ...rows('kubelet-certificate-authority', [
      ['a root with CRLF, after a comment', `# ours\n${root}`.replaceAll('\n', '\r\n')],
      ['a root in UTF-16', utf16(`\ufeff${root}`), /^error .*UTF-16/],
      ['a root after a BOM', `\ufeff${root}`, /^error .*after a BOM/],
      ['an indented root', indented(root), /^error .*indented in line 1/],
      ['a root on one line', root.replaceAll('\n', ' '), /^error .*damaged/],
      ['two roots with no line break between', root.trim() + root, /^error .*malformed/],
      ['an indented root after a good one', root + indented(root), /^warning input-ignored.*indented/],
      [
        'a trusted certificate after a root',
        root + root.replaceAll('CERTIFICATE', 'TRUSTED CERTIFICATE'),
        /^warning input-ignored.*TRUSTED CERTIFICATE/,
      ],
    ]),
    ...rows('service-account-key-file', [
      ['a certificate as a key', root],
      ['a public key', RSA.export({ type: 'spki', format: 'pem' })],
      ['an indented key', indented(RSA.export({ type: 'spki', format: 'pem' })), /^error .*indented/],
      ['a public key in PKCS #1', RSA.export({ type: 'pkcs1', format: 'pem' }), /^error .*no RSA or ECDSA key/],
      ['an ECDSA key in PKCS #8', key, /^error .*no RSA or ECDSA key/],
    ]),
    ...rows('token-auth-file', [
      ['tokens with CRLF, a blank line and quotes', 'a,ann,1,"x,y"\r\n\r\n"b","b ""o""\nb",2'],
      ['tokens in UTF-16', utf16('\ufeffa,ann,1\n'), /^error .*UTF-16/],
      ['tokens with an open quote', 'a,ann,1\nb,bob,2,"x,y\n', /^error .*stray quote in line 2/],
      ['tokens with a blank before a quote', 'a,ann,1, "x,y"\n', /^error .*stray quote/],
      ['tokens with text after a quote', 'a,ann,1,"x"y\n', /^error .*stray quote/],
      ['tokens after a BOM', '\ufeffa,ann,1\n', /^warning input-ignored.*BOM/],
      ['tokens with groups outside quotes', 'a,ann,1,x,y\n', /^warning input-ignored.*four columns/],
      ['a token that stands twice', 'a,ann,1\na,bob,2\n', /^warning input-ignored.*later line/],
      ['an indented token', ' a,ann,1\n', /^warning input-ignored.*blank/],
    ]),
  ];
}
