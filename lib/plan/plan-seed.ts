import type { Findings } from '../spec/findings';
import { LocalFiles } from '../spec/local-files';
import type { IamAuthenticatorOptions, SeedOptions } from '../spec/options';
import { addAuthenticator } from './components/authenticator';
import { iamMappings } from './iam-mappings';
import type { NodePlan } from './model';
import { IMAGES } from './pins';
import { SeedBuilder } from './seed-builder';
import { addUserFiles } from './user-files';

export const SEED_KIND = 'nodes';

export interface SeedRequest extends SeedOptions {
  readonly authenticator?: IamAuthenticatorOptions;
}

/** The plan for a group of the user's own: their files, and the authenticator if they asked for it. */
export function planSeed({ files, authenticator }: SeedRequest, directory: string, findings: Findings): NodePlan {
  const node = new SeedBuilder(SEED_KIND, SEED_KIND, findings, new LocalFiles(directory, findings));
  if (authenticator) {
    node.owner = 'IAM login';
    node.mappings.push(...iamMappings(node, authenticator, 'authenticator'));
    addAuthenticator(node, {
      clusterId: authenticator.clusterId,
      // The cluster's own CA does not exist until kubeadm has run.
      authority: 'authenticator',
      mappings: node.mappings,
      isBehindAgent: false,
      image: IMAGES.authenticator,
      options: authenticator,
      key: ['authenticator'],
    });
  }
  addUserFiles(node, files, []);
  node.renderPrograms();
  return node.toPlan();
}
