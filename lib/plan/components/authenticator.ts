import { yaml } from '../../protocol/content';
import { PATHS, PORTS, value } from '../../protocol/conventions';
import { MAPPINGS_SET } from '../../protocol/iam-login';
import { WEBHOOK_SET } from '../../protocol/key-files';
import type { Key } from '../../spec/findings';
import type { PodOptions } from '../../spec/options';
import { placeholder } from '../../spec/placeholders';
import { kubeconfig } from '../kubeconfig';
import type { IamMapping } from '../model';
import type { SeedBuilder } from '../seed-builder';

const STATE = '/srv/kubernetes/aws-iam-authenticator';
const USER = 10000;

export interface AuthenticatorSettings {
  readonly clusterId: string;
  /** The authority that signs its certificate. */
  readonly authority: string;
  readonly mappings: readonly IamMapping[];
  /**
   * Whether the agent relays logins to it, and keeps its mappings and the authority in the kubeconfig up to date.
   * Without an agent, the API server calls it directly, and both files are part of the revision.
   */
  readonly isBehindAgent: boolean;
  readonly image: string;
  readonly options: PodOptions | undefined;
  readonly key: Key;
}

/** Adds aws-iam-authenticator. Gives back the paths of its files, and of the API server's kubeconfig for it. */
export function addAuthenticator(node: SeedBuilder, settings: AuthenticatorSettings) {
  const { clusterId, authority, mappings, image, options, key, isBehindAgent } = settings;
  const port = isBehindAgent ? PORTS.authenticatorBehindRelay : PORTS.tokenWebhook;

  // Without these two files the authenticator signs a certificate of its own, which the API server rejects. It never
  // reloads them.
  const serving = node.addLeaf(
    'authenticator',
    { certificate: `${STATE}/cert.pem`, key: `${STATE}/key.pem` },
    { authority, commonName: 'aws-iam-authenticator', usages: ['server'], names: ['localhost', '127.0.0.1'] },
    { uid: USER },
  );

  const entries = (type: IamMapping['type'], field: string) =>
    mappings
      .filter((one) => one.type === type)
      .map(({ arn, username, groups }) => ({ [field]: arn, username, groups }));
  const server = {
    // Older builds have no flag for the port.
    ...(isBehindAgent && { port }),
    partition: value('partition'),
    mapRoles: entries('role', 'roleARN'),
    mapUsers: entries('user', 'userARN'),
  };
  const config = node.addFile(`${STATE}/config.yaml`, yaml({ clusterID: clusterId, server }), {
    live: isBehindAgent ? MAPPINGS_SET : undefined,
    uid: USER,
    gid: USER,
  });

  const pod = node.addPod({
    name: 'aws-iam-authenticator',
    image,
    options,
    key,
    subcommand: 'server',
    cpu: '50m',
    port,
    user: USER,
  });
  // With the region given, it does not ask the metadata service for it at start.
  pod.env.AWS_REGION = value('region');
  pod.flags
    .fix({ config, 'state-dir': STATE, 'kubeconfig-pregenerated': true })
    .forbid(['backend-mode'], 'The other backends need the API server, which needs the authenticator. Use mapRoles.')
    .forbid(
      ['cluster-id', 'port', 'address', 'bind'],
      'The API server and the tokens depend on it, so remove the flag.',
    );

  const webhook = kubeconfig({
    server: `https://127.0.0.1:${PORTS.tokenWebhook}/authenticate`,
    'certificate-authority-data': placeholder('authority-certificate-base64', authority),
  });
  const live = isBehindAgent ? WEBHOOK_SET : undefined;
  return { config, serving, kubeconfig: node.addFile(PATHS.webhookKubeconfig, webhook, { live }) };
}
