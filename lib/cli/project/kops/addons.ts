/** The pod network, DNS and the add-ons that are one switch each. */
import type { Import } from './context';

const POD_NETWORKS = new Map<string, string>(
  Object.entries({
    flannel: 'flannel',
    cilium: 'cilium',
    calico: 'calico',
    cni: 'none',
    external: 'none',
  }),
);

const SWITCHES = {
  'cloudConfig.awsEBSCSIDriver': 'ebsCsi',
  metricsServer: 'metricsServer',
  clusterAutoscaler: 'clusterAutoscaler',
  awsLoadBalancerController: 'loadBalancerController',
};

const AUTOSCALER_FLAGS = {
  balanceSimilarNodeGroups: 'balance-similar-node-groups',
  expander: 'expander',
  maxNodeProvisionTime: 'max-node-provision-time',
  newPodScaleUpDelay: 'new-pod-scale-up-delay',
  scaleDownDelayAfterAdd: 'scale-down-delay-after-add',
  scaleDownUnneededTime: 'scale-down-unneeded-time',
  scaleDownUnreadyTime: 'scale-down-unready-time',
  scaleDownUtilizationThreshold: 'scale-down-utilization-threshold',
  skipNodesWithLocalStorage: 'skip-nodes-with-local-storage',
  skipNodesWithSystemPods: 'skip-nodes-with-system-pods',
};

export function importAddons(context: Import): void {
  const { spec, draft } = context;
  importPodNetwork(context);

  for (const [field, name] of Object.entries(SWITCHES)) {
    const [config, option] = [spec.get(field), `addons.${name}.enabled`];
    // kops installs the EBS driver unless it is told not to.
    if (config.get('enabled').boolean ?? name === 'ebsCsi') {
      draft.set(option, true, config.get('enabled'));
      config.leave('not supported', `The add-on has no such setting. Its main program takes addons.${name}.flags.`);
    } else {
      config.leave('already the default', 'The add-on is off.');
    }
  }
  if (draft.get('addons.clusterAutoscaler')) importAutoscalerFlags(context);

  const dns = spec.get('kubeDNS');
  dns
    .get('provider')
    .leave(dns.get('provider').text === 'CoreDNS' ? 'already the default' : 'obsolete', 'The cluster runs CoreDNS.');
  draft.copy(dns.get('coreDNSImage'), 'addons.coreDns.image');
  dns.leave('not supported', 'For another DNS set-up, turn addons.coreDns off and add your own manifests.');
}

function importPodNetwork({ spec, draft }: Import): void {
  for (const network of spec.get('networking').fields) {
    const ours = POD_NETWORKS.get(network.name);
    if (!ours) {
      network.leave(
        'not supported',
        'The cluster gets Flannel, which enforces no NetworkPolicy. Cilium and Calico do: see addons.podNetwork.',
      );
      continue;
    }
    draft.set('addons.podNetwork', ours, network);
    for (const field of network.fields)
      field.leave('not supported', 'Our pod networks have no settings. For this one, install the network yourself.');
  }
}

function importAutoscalerFlags({ spec, draft }: Import): void {
  for (const [field, flag] of Object.entries(AUTOSCALER_FLAGS)) {
    const setting = spec.get(`clusterAutoscaler.${field}`);
    if (setting.text?.includes('priority'))
      setting.leave(
        'not supported',
        "This expander needs its ConfigMap, with the new groups' names. Add both yourself.",
      );
    else if (setting.text) draft.setEntry('addons.clusterAutoscaler.flags', flag, setting.spelled, setting);
  }
}
