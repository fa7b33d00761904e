/** IAM's OpenID Connect providers, and how STS judges a token. It knows an issuer only by what that publishes. */
import { createPublicKey, verify } from 'node:crypto';
import { type Mapping, selectMappings } from '../../spec/data';
import { ACCOUNT } from '../site';
import type { Iam } from './iam';
import { isAllowed } from './policies';
import { AwsError } from './protocol';

const REQUIRED_FIELDS = [
  'jwks_uri',
  'claims_supported',
  'response_types_supported',
  'subject_types_supported',
  'id_token_signing_alg_values_supported',
];

interface Claims {
  readonly iss: string;
  readonly sub: string;
  readonly aud: string | string[];
  readonly exp: number;
}

export class WebIdentity {
  /** The audiences of each provider, by its issuer. */
  private readonly providers = new Map<string, readonly string[]>();

  constructor(
    private readonly iam: Iam,
    private readonly fetch: (url: URL) => Promise<Buffer | undefined>,
  ) {}

  /** Given no thumbprint, IAM asks the issuer at once. */
  async addProvider(issuer: string, audiences: readonly string[]): Promise<string> {
    if (this.providers.has(issuer))
      throw new AwsError('EntityAlreadyExists', `Provider with url ${issuer} already exists.`, 409);
    await this.keysOf(issuer);
    this.providers.set(issuer, audiences);
    return providerArn(issuer);
  }

  deleteProvider(issuer: string): void {
    this.providers.delete(issuer);
  }

  /** Throws unless the token's bearer may assume the role. */
  async expectTrusted(token: string, roleArn: string): Promise<Claims> {
    const [header = '', payload = '', signature = ''] = token.split('.');
    const { kid, alg } = decode(header) as Mapping;
    const claims = decode(payload) as Claims;
    const audiences = this.providers.get(claims.iss);
    if (!audiences) throw invalid(`No OpenIDConnect provider found in your account for ${claims.iss}`);

    const key = (await this.keysOf(claims.iss)).find((one) => one.kid === kid && one.alg === alg);
    const publicKey = key && createPublicKey({ key, format: 'jwk' });
    if (
      !publicKey ||
      !verify('RSA-SHA256', Buffer.from(`${header}.${payload}`), publicKey, Buffer.from(signature, 'base64url'))
    )
      throw invalid("Couldn't retrieve verification key from your identity provider, or the signature is wrong");
    if (!(claims.exp * 1000 > Date.now())) throw new AwsError('ExpiredTokenException', 'Token expired');
    const [audience = '', another] = [claims.aud].flat();
    if (another !== undefined || !audiences.includes(audience)) throw invalid('Incorrect token audience');

    const host = hostOf(claims.iss);
    const context = { [`${host}:sub`]: claims.sub, [`${host}:aud`]: audience };
    const access = {
      principal: providerArn(claims.iss),
      action: 'sts:AssumeRoleWithWebIdentity',
      resource: roleArn,
      context,
    };
    if (!isAllowed(this.iam.trustOf(roleArn)?.Statement ?? [], access))
      throw new AwsError('AccessDenied', 'Not authorized to perform sts:AssumeRoleWithWebIdentity', 403);
    return claims;
  }

  private async keysOf(issuer: string): Promise<Mapping[]> {
    const read = async (url: string) => {
      const body = await this.fetch(new URL(url));
      if (!body) throw new AwsError('OpenIdIdpCommunicationError', `Could not connect to ${url}`);
      return JSON.parse(body.toString()) as Mapping;
    };
    const discovery = await read(`${issuer}/.well-known/openid-configuration`);
    if (discovery.issuer !== issuer || !REQUIRED_FIELDS.every((field) => field in discovery))
      throw invalid(`The configuration of ${issuer} is not valid`);
    return selectMappings(await read(String(discovery.jwks_uri)), 'keys.*');
  }
}

function decode(part: string): unknown {
  try {
    return { ...(JSON.parse(Buffer.from(part, 'base64url').toString()) as object) };
  } catch {
    throw invalid('The ID Token provided is not a valid JWT');
  }
}

function invalid(message: string): AwsError {
  return new AwsError('InvalidIdentityToken', message);
}

function hostOf(issuer: string): string {
  return issuer.slice('https://'.length);
}

function providerArn(issuer: string): string {
  return `arn:aws:iam::${ACCOUNT}:oidc-provider/${hostOf(issuer)}`;
}
