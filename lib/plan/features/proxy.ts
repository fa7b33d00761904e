import { value } from '../../protocol/conventions';
import type { ClusterSpec } from '../../spec/cluster-spec';
import type { Feature } from '../node-builder';
import { vpcRanges } from '../vpc-ranges';

export const proxy: Feature = (node) => {
  if (!node.spec.proxy) return;
  // Workers call only the internal endpoint, and their stack is not told the public one's name.
  const endpoint = { ...node.spec.endpoint, public: node.spec.endpoint.public && node.kind !== 'workers' };
  Object.assign(node.environment, proxyVariables({ ...node.spec, endpoint }));
  for (const program of node.programs) Object.assign(program.env, node.environment);
};

export function proxyVariables({ proxy: options, network, endpoint }: ClusterSpec): Record<string, string> {
  if (!options) return {};

  const s3 = `s3.${value('region')}.${value('url-suffix')}`;
  const direct = [
    'localhost',
    '127.0.0.1',
    '169.254.169.254',
    ...vpcRanges(network),
    network.podCidr,
    network.serviceCidr,
    '.svc',
    `.${network.clusterDomain}`,
    value('endpoint'),
    ...(endpoint.public ? [value('public-endpoint')] : []),
    // S3 goes through the VPC's gateway endpoint.
    s3,
    `.${s3}`,
    ...(options.noProxy ?? []),
  ];
  const variables = { HTTP_PROXY: options.url, HTTPS_PROXY: options.url, NO_PROXY: [...new Set(direct)].join(',') };
  // Each variable is set in upper and lower case, because programs disagree on which one they read.
  return Object.fromEntries(
    Object.entries(variables).flatMap(([name, setting]) => [name.toLowerCase(), name].map((one) => [one, setting])),
  );
}
