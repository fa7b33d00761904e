/** A pod's spec, after `ValidatePodSpec()` in Kubernetes's pkg/apis/core/validation, which kubelet runs too. */
import { isIP } from 'node:net';
import { type Mapping, select } from '../../spec/data';
import { container, identityAndProfiles } from './containers';
import { DNS_LABEL, DNS_SUBDOMAIN } from './metadata';
import { onlyForSidecars } from './ports';
import {
  all,
  at,
  between,
  doubt,
  forbids,
  type Form,
  given,
  needs,
  oneOf,
  type Rule,
  rule,
  text,
  unique,
} from './rules';
import { scheduling } from './scheduling';
import { volumesAndMounts } from './volumes';

export const CONTAINERS = 'initContainers|containers.*';

const ADDRESS: Form = [(address) => isIP(address) > 0, 'an IP address'];

const onHostNetwork = all(
  at(
    'containers.*.ports.*',
    rule(
      ({ hostPort, containerPort }) =>
        Boolean(hostPort) &&
        hostPort !== containerPort &&
        "is on the host's network, so its hostPort must equal its containerPort",
    ),
  ),
  text('securityContext.sysctls.*.name', [
    (name) => !/^net[./]/.test(name),
    "outside net, since the network is the host's",
  ]),
);

const names = all(
  oneOf('dnsPolicy', 'ClusterFirst', 'ClusterFirstWithHostNet', 'Default', 'None'),
  given(({ dnsPolicy }) => dnsPolicy === 'None' && all(needs('dnsConfig'), at('dnsConfig', needs('nameservers')))),
  text('dnsConfig.nameservers.*', ADDRESS),
  text('hostname|subdomain', DNS_LABEL),
  at('hostAliases.*', needs('ip'), text('ip', ADDRESS), text('hostnames.*', DNS_SUBDOMAIN)),
);

function rootAgainstItsWill(spec: Mapping): Rule {
  const contradiction = rule((one) => {
    const setting = (field: string) => select([one, spec], `*.securityContext.${field}`)[0];
    const isTorn = setting('runAsNonRoot') === true && setting('runAsUser') === 0;
    return isTorn && 'has runAsNonRoot and runAsUser: 0, so kubelet will not start it. Drop one';
  });
  return doubt(at(CONTAINERS, contradiction));
}

const common = all(
  needs('containers'),
  at(CONTAINERS, container),
  unique(CONTAINERS, 'name'),
  at(
    'initContainers.*',
    given(({ restartPolicy }) => restartPolicy !== 'Always' && onlyForSidecars),
  ),
  forbids('ephemeralContainers', 'in a new pod'),
  between('activeDeadlineSeconds', 1),
  text('serviceAccountName', DNS_SUBDOMAIN),
  at('securityContext', identityAndProfiles, oneOf('fsGroupChangePolicy', 'OnRootMismatch', 'Always')),
  given(rootAgainstItsWill),
  given(({ hostNetwork }) => hostNetwork === true && onHostNetwork),
  rule(
    (spec) =>
      spec.hostPID === true && spec.shareProcessNamespace === true && 'has hostPID and shareProcessNamespace. Keep one',
  ),
  names,
  scheduling,
);

export interface PodOwner {
  /** The restart policies that it allows. */
  readonly restarts?: readonly string[];
  /** The names of the volumes that it adds. */
  readonly claims?: readonly string[];
}

export function podSpec({ restarts = ['Always', 'OnFailure', 'Never'], claims = [] }: PodOwner = {}): Rule {
  const policy = restarts.includes('Always') ? [] : ['restartPolicy'];
  return all(common, needs(...policy), oneOf('restartPolicy', ...restarts), volumesAndMounts(claims));
}
