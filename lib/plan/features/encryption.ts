import { yaml } from '../../protocol/content';
import { PATHS } from '../../protocol/conventions';
import { encryptionKeyOf } from '../../protocol/generations';
import { ENCRYPTION_SET } from '../../protocol/key-files';
import type { ClusterSpec } from '../../spec/cluster-spec';
import { placeholder } from '../../spec/placeholders';
import { mountFor } from '../mounts';
import type { Feature, NodeBuilder } from '../node-builder';
import { hasOwnEncryption, wanted } from '../rotation';

const PATH = PATHS.encryption;

/** Encryption of Secrets in etcd. */
export const encryption: Feature = (node) => {
  const { apiServer } = node;
  apiServer.flags.fix(
    { 'encryption-provider-config': addConfiguration(node) },
    'Set encryption.configFile or encryption.secretArn instead.',
  );
  apiServer.mounts.push(...kmsSockets(node.spec).map((path) => mountFor({ path, use: 'socket' })));
};

export function kmsSockets({ encryption }: ClusterSpec): string[] {
  return (encryption?.kmsSockets ?? []).map((socket) => socket.replace(/^unix:\/\//i, ''));
}

function addConfiguration(node: NodeBuilder): string {
  const { configFile, secretArn, version = '' } = node.spec.encryption ?? {};
  if (configFile && secretArn) {
    node.findings.report('keys-conflict', ['encryption'], 'encryption has both configFile and secretArn. Keep one.');
  }
  if (hasOwnEncryption(node.spec) && wanted(node.spec, 'encryptionKey').generation > 1) {
    const message =
      'rotation.encryptionKey is for the generated key, but encryption has a configuration of yours. Change the key there, and remove this.';
    node.findings.report('keys-conflict', ['rotation', 'encryptionKey'], message);
  }
  if (configFile) return node.addDocument(PATH, configFile, ['encryption', 'configFile'], 'strict');
  if (secretArn)
    return node.addFile(PATH, { kind: 'secret', arn: secretArn, version }, { key: ['encryption', 'secretArn'] });

  // The deploy adds the later generations.
  const { name, secretName } = encryptionKeyOf(1);
  const keys = [{ name, secret: placeholder('secret', secretName) }];
  return node.addFile(
    PATH,
    yaml({
      apiVersion: 'apiserver.config.k8s.io/v1',
      kind: 'EncryptionConfiguration',
      resources: [{ resources: ['secrets'], providers: [{ secretbox: { keys } }] }],
    }),
    { live: ENCRYPTION_SET },
  );
}
