import { createPublicKey, sign } from 'node:crypto';
import { createServer } from 'node:https';
import { createAuthority, issueLeaf } from '../../lib/pki/certificates';
import { generateKey } from '../../lib/pki/keys';

const HOST = 'id.rehearsal.test';

/** An OpenID provider whose certificate comes from a CA that nothing trusts yet. */
export async function startIssuer(rehearsal) {
  const authority = await createAuthority('Example Corp Root');
  const [key, signingKey] = [generateKey('ecdsa'), generateKey('rsa')];
  const cert = await issueLeaf(authority, key, { commonName: HOST, usages: ['server'], names: [HOST] });
  const issuerUrl = `https://${HOST}`;
  const documents = {
    '/.well-known/openid-configuration': { issuer: issuerUrl, jwks_uri: `${issuerUrl}/keys` },
    '/keys': { keys: [{ ...createPublicKey(signingKey).export({ format: 'jwk' }), alg: 'RS256', use: 'sig' }] },
  };
  const server = createServer({ key, cert }, (request, response) => {
    response.setHeader('content-type', 'application/json').end(JSON.stringify(documents[request.url]));
  }).listen(443, await rehearsal.network.addHost(HOST));

  const encode = (part) => Buffer.from(JSON.stringify(part)).toString('base64url');
  return {
    root: authority.certificate,
    options: { issuerUrl, clientId: 'kubernetes' },
    stop: () => server.close().closeAllConnections(),
    token(claims) {
      const exp = Math.floor(Date.now() / 1000) + 600;
      const body = `${encode({ alg: 'RS256' })}.${encode({ iss: issuerUrl, aud: 'kubernetes', exp, ...claims })}`;
      return `${body}.${sign('sha256', Buffer.from(body), signingKey).toString('base64url')}`;
    },
  };
}
