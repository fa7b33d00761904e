import { PORTS } from '../../protocol/conventions';
import { PodNetwork } from '../../spec/options';
import type { Opening } from '../aws-needs';
import type { Feature } from '../node-builder';

/** The firewall for a pod network that the user brings. */
export const ownNetwork: Feature = ({ spec, aws, findings }) => {
  const { podNetwork, podNetworkPorts } = spec.addons;
  // Version 0.1.0 opened Flannel's port whatever the pod network was, and a running one may depend on that.
  const unsaid = podNetwork === PodNetwork.NONE && !podNetworkPorts ? [`udp/${PORTS.vxlan}`] : [];
  if (unsaid.length > 0) {
    const cause = `The masters admit only UDP ${PORTS.vxlan} for the pod network, which suits Flannel's and Cilium's VXLAN`;
    const wayOut = 'List what yours needs in addons.podNetworkPorts, such as [udp/4789], or [] for nothing';
    findings.report('ports-assumed', ['addons', 'podNetwork'], `${cause}. ${wayOut}.`);
  }
  for (const entry of podNetworkPorts ?? unsaid) {
    aws.openings.push({ ...trafficOf(entry), purpose: 'Pod network' });
  }
};

function trafficOf(entry: string): Omit<Opening, 'purpose'> {
  if (entry === 'ip/1') return { protocol: 'icmp' };
  const [protocol = entry, number] = entry.split('/');
  return protocol === 'ip' ? { protocol: String(number) } : { protocol, port: Number(number) };
}
