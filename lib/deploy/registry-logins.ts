import { isMapping } from '../spec/data';

/**
 * Refuses a `config.json` that kubelet cannot use. kubelet would ignore it, and pull without a login. The error quotes
 * none of the secret.
 */
export function expectRegistryLogins(secret: Buffer, arn: string): void {
  const logins = Object.values(authsIn(secret) ?? {});
  if (logins.length > 0 && logins.every(isLogin)) return;
  const shape = '{"auths": {"HOST": {"username": "…", "password": "…"}}}';
  throw new Error(`${arn} is not a Docker config.json with a login for each registry. Store it as ${shape}.`);
}

function authsIn(secret: Buffer): object | undefined {
  try {
    const config: unknown = JSON.parse(secret.toString());
    return isMapping(config) && isMapping(config.auths) ? config.auths : undefined;
  } catch {
    return undefined;
  }
}

/** Docker leaves an entry empty where a credential helper has the login, and kubelet runs no such helper. */
function isLogin(entry: unknown): boolean {
  if (!isMapping(entry)) return false;
  if (typeof entry.auth === 'string' && entry.auth) return Buffer.from(entry.auth, 'base64').includes(':');
  return typeof entry.username === 'string' && typeof entry.password === 'string';
}
