/** The Cluster's own small settings, and those for which there is only a reason to give. */
import type { Import } from './context';
import type { Reason } from './setting';

const LEFT: [fields: string[], Reason, note: string][] = [
  [
    ['channel', 'configBase', 'configStore', 'keyStore', 'secretStore', 'target'],
    'obsolete',
    "It steers kops itself. The new cluster's state is in its stack and its bucket.",
  ],
  [['cloudProvider'], 'already the default', 'The cluster is on AWS.'],
  [
    ['masterInternalName', 'topology.dns', 'gossipConfig', 'dnsControllerGossipConfig'],
    'obsolete',
    "Nodes reach the API by the internal load balancer's own name.",
  ],
  [['dnsZone'], 'not supported', "For a record in Route 53, give its name and the zone's ID in endpoint.dnsRecord."],
  [['sshAccess', 'sshKeyName', 'topology.bastion'], 'not supported', 'Nodes have no SSH. Use Session Manager.'],
  [['topology'], 'obsolete', 'Nodes are always in private subnets.'],
  [['nodePortAccess'], 'not supported', "In code, open the ports with a WorkerGroup's connections."],
  [['docker', 'containerRuntime'], 'obsolete', 'Nodes run containerd. A worker group takes containerd.mirrors.'],
  [['containerd'], 'not supported', 'A worker group takes containerd.configFiles and containerd.mirrors.'],
  [['iam.legacy', 'nodeAuthorization'], 'obsolete', 'kops itself has dropped it.'],
  [['iam.allowContainerRegistry'], 'already the default', 'Every node can pull from ECR.'],
  [['iam.permissionsBoundary'], 'not supported', "Use the CDK's permissions boundary for the stacks."],
  [
    ['additionalPolicies', 'externalPolicies'],
    'not supported',
    'Give pods roles in serviceAccounts.roles, or in code grant to the ControlPlane or a WorkerGroup.',
  ],
  [
    ['encryptionConfig'],
    'already the default',
    "Secrets are encrypted with a new key. kops's own configuration is not in this file; encryption.secretArn takes one.",
  ],
  [['nodeTerminationHandler'], 'obsolete', 'Each node drains itself before it is terminated, and on a spot notice.'],
  [
    ['addons', 'certManager', 'externalDns', 'karpenter', 'nodeProblemDetector', 'snapshotController'],
    'not supported',
    'Install it with addons.charts or addons.manifests.',
  ],
  [
    ['assets.containerRegistry'],
    'not supported',
    "kops renames the images that it copies there. artifacts.imageRegistry needs upstream's paths.",
  ],
  [
    ['assets.fileRepository'],
    'not supported',
    'The deploy copies each download into the bucket. Give a mirror in artifacts.NAME.url.',
  ],
  [['useHostCertificates'], 'not supported', 'Name the roots that you need in trustedCaFiles.'],
  [['updatePolicy'], 'not supported', 'To update the nodes, move their machine image on.'],
];

export function importClusterSettings({ spec, draft, target }: Import): void {
  draft.copy(spec.get('assets.containerProxy'), 'artifacts.imageRegistry');
  for (const tag of spec.get('cloudLabels').fields.filter(({ text }) => text !== undefined)) {
    if (target.errorsOf({ tags: { [tag.name]: tag.text } }).length === 0)
      draft.setEntry('tags', tag.name, tag.text, tag);
    else
      tag.leave(
        'not supported',
        'The tag is one that AWS or a controller reads, or has a character that some service refuses.',
      );
  }
  for (const [fields, reason, note] of LEFT) for (const field of fields) spec.get(field).leave(reason, note);
}
