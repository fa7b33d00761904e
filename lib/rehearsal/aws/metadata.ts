import { randomBytes } from 'node:crypto';
import type { RequestListener } from 'node:http';
import { ACCOUNT, REGION } from '../site';
import type { Ec2, Instance } from './ec2';
import type { Iam } from './iam';

/** The instance metadata service, version 2 only. It knows an instance by the address that it calls from. */
export function metadataService(ec2: Ec2, iam: Iam): RequestListener {
  const tokens = new Map<string, Instance>();

  return ({ method, url = '', headers, socket }, response) => {
    const answer = (status: number, body = '') => void response.writeHead(status).end(body);
    const instance = ec2.instances.find(({ address }) => address === socket.remoteAddress);
    if (!instance) return answer(403);

    if (method === 'PUT' && url === '/latest/api/token') {
      if (!headers['x-aws-ec2-metadata-token-ttl-seconds']) return answer(400);
      const token = randomBytes(32).toString('base64url');
      tokens.set(token, instance);
      return answer(200, token);
    }
    if (tokens.get(String(headers['x-aws-ec2-metadata-token'])) !== instance) return answer(401);

    const body = lookUp(entriesOf(instance, iam), url.replace(/^\/[^/]+\//, '').replace(/\/$/, ''));
    return body === undefined ? answer(404) : answer(200, body);
  };
}

type Entries = Record<string, string | (() => string)>;

function entriesOf({ id, zone, address, imageId, roleArn, userData, terminating }: Instance, iam: Iam): Entries {
  const credentials = () => {
    const { accessKeyId, secretAccessKey, sessionToken } = iam.assumeRole(roleArn, id);
    const fields = { Code: 'Success', AccessKeyId: accessKeyId, SecretAccessKey: secretAccessKey, Token: sessionToken };
    const json = JSON.stringify({ ...fields, Expiration: new Date(Date.now() + 6 * 3600_000).toISOString() }, null, 2);
    return json.replaceAll('": ', '" : ');
  };
  return {
    'user-data': userData,
    'dynamic/instance-identity/document': JSON.stringify({
      instanceId: id,
      region: REGION,
      availabilityZone: zone,
      accountId: ACCOUNT,
    }),
    'meta-data/instance-id': id,
    'meta-data/autoscaling/target-lifecycle-state': terminating ? 'Terminated' : 'InService',
    'meta-data/ami-id': imageId,
    'meta-data/local-ipv4': address,
    'meta-data/local-hostname': `ip-${address.replaceAll('.', '-')}.ec2.internal`,
    'meta-data/placement/availability-zone': zone,
    [`meta-data/iam/security-credentials/${roleArn.replace(/.*\//, '')}`]: credentials,
  };
}

/** An entry, or the listing of a folder of them. */
function lookUp(entries: Entries, path: string): string | undefined {
  const entry = entries[path];
  if (entry !== undefined) return typeof entry === 'string' ? entry : entry();
  const below = Object.keys(entries).filter((key) => key.startsWith(`${path}/`));
  const names = new Set(below.map((key) => key.slice(path.length + 1).replace(/\/.*/, '/')));
  return names.size > 0 ? [...names].join('\n') : undefined;
}
