/** What the controller manager and the scheduler share: above all, how they elect a leader. */
import { isDnsLabel, isDnsSubdomain } from '../../spec/kubernetes-names';
import { oneOf, type Relation, type Rules, takes } from './rule';
import { Settings } from './settings';
import { fromFlags } from './sources';

/** client-go waits up to this many retry periods between two tries. */
const JITTER = 1.2;

/** `prefix` starts the names of the three flags. */
export function electionTimes(prefix: string): Relation {
  const [lease, renew, retry] = [`${prefix}-lease-duration`, `${prefix}-renew-deadline`, `${prefix}-retry-period`];
  return (settings) => {
    // In a file, zero stands for the default.
    const seconds = (name: string) => settings.number(name) || NaN;
    if (seconds(renew) >= seconds(lease))
      settings.conflict([renew, lease], `must be shorter than ${settings.describe(lease)}. Change both`);
    else if (seconds(renew) <= seconds(retry) * JITTER)
      settings.conflict([renew, retry], `must be over ${JITTER} times ${settings.describe(retry)}. Change both`);
  };
}

const burst: Relation = (settings) => {
  if (
    settings.given('kube-api-burst')?.source === 'flag' &&
    settings.number('kube-api-burst') <= 0 &&
    settings.number('kube-api-qps') > 0
  )
    settings.conflict('kube-api-burst', `must be more than 0 under ${settings.describe('kube-api-qps')}. Raise it`);
};

const coordination: Relation = (settings, { node }) => {
  const gate = 'CoordinatedLeaderElection';
  const server = node.plan.programs.find(({ name }) => name === 'kube-apiserver');
  const servers = new Settings('kube-apiserver', settings.release, fromFlags(server?.flags ?? []), node.findings, []);
  if (settings.gate(gate) && servers.gate(gate) === false)
    settings.conflict(
      'feature-gates',
      `turns on ${gate}, so it waits for the API server to elect it. Turn it on there too`,
    );
};

const loopback: Relation = (settings) => {
  if (!/^(127\.0\.0\.1|0\.0\.0\.0|::|)$/.test(settings.text('bind-address') ?? ''))
    settings.report('setting-breaks-boot', 'bind-address', 'leaves out 127.0.0.1, where it is probed. Give 0.0.0.0');
};

export const controller: Rules = {
  values: {
    'leader-elect-resource-lock': oneOf('leases'),
    'leader-elect-resource-name': takes("a Lease's name, in lower case", isDnsSubdomain),
    'leader-elect-resource-namespace': takes("a namespace's name", isDnsLabel),
  },
  relations: [electionTimes('leader-elect'), burst, coordination, loopback],
};
