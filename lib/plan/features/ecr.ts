import { yaml } from '../../protocol/content';
import { addBinary } from '../downloads';
import type { Feature } from '../node-builder';

const FOLDER = '/opt/kubeseed/credential-providers';
const NAME = 'ecr-credential-provider';

/** The usual, China's and the FIPS registries, each under its IPv4 name and its dual-stack name. */
const HOSTS = [
  '*.dkr.ecr.*.amazonaws.com',
  '*.dkr-ecr.*.on.aws',
  '*.dkr.ecr.*.amazonaws.com.cn',
  '*.dkr-ecr.*.on.amazonwebservices.com.cn',
  '*.dkr.ecr-fips.*.amazonaws.com',
  '*.dkr-ecr-fips.*.on.aws',
];

/** Lets kubelet pull from private ECR registries with the instance's role. */
export const ecr: Feature = (node) => {
  addBinary(node, 'ecrCredentialProvider', `${FOLDER}/${NAME}`);
  const provider = {
    name: NAME,
    apiVersion: 'credentialprovider.kubelet.k8s.io/v1',
    matchImages: HOSTS,
    defaultCacheDuration: '6h',
  };
  const config = yaml({
    apiVersion: 'kubelet.config.k8s.io/v1',
    kind: 'CredentialProviderConfig',
    providers: [provider],
  });
  node.kubelet.flags.suggest({
    'image-credential-provider-bin-dir': FOLDER,
    'image-credential-provider-config': node.addFile('/etc/kubernetes/credential-providers.yaml', config),
  });
};
