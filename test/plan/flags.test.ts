import { Flags } from '../../lib/plan/flags';
import { Findings } from '../../lib/spec/findings';
import { containerOf, flagsOf, planOf, textAt } from '../support/projects';

const apiServer = (flags) => flagsOf(planOf({ apiServer: { flags } }).masters);

test("a user's value replaces a default", () => {
  expect(apiServer({ 'audit-log-maxage': '90' })['audit-log-maxage']).toBe('90');
});

test('a list adds to ours, and each item stands once', () => {
  expect(
    apiServer({ 'enable-admission-plugins': 'AlwaysPullImages, NodeRestriction' })['enable-admission-plugins'],
  ).toBe('AlwaysPullImages,NodeRestriction');
});

test.each([
  ['Node,AlwaysDeny,RBAC', 'Node,AlwaysDeny,RBAC'],
  ['AlwaysDeny,RBAC', 'Node,AlwaysDeny,RBAC'],
  ['Node,AlwaysDeny', 'Node,RBAC,AlwaysDeny'],
  ['AlwaysDeny', 'Node,RBAC,AlwaysDeny'],
  ['RBAC,Node', 'RBAC,Node'],
])("a list keeps the user's order: %s gives %s", (given, merged) => {
  expect(apiServer({ 'authorization-mode': given })['authorization-mode']).toBe(merged);
});

test('two taints with one key and different effects both stay', () => {
  const taints = 'gpu=true:NoSchedule,gpu=true:NoExecute';
  const { masters } = planOf({ kubelet: { flags: { 'register-with-taints': taints } } });
  expect(flagsOf(masters, 'kubelet')['register-with-taints']).toBe(
    `node-role.kubernetes.io/control-plane:NoSchedule,${taints}`,
  );
});

test("a repeatable flag takes the user's value after ours", () => {
  expect(apiServer({ 'service-account-issuer': 'https://old.example.com' })['service-account-issuer']).toBe(
    'https://kubernetes.default.svc.cluster.local https://old.example.com',
  );
});

test('the legacy admission flag joins the new one', () => {
  const flags = apiServer({
    'admission-control': 'AlwaysPullImages',
    'enable-admission-plugins': 'DenyServiceExternalIPs',
  });
  expect(flags['enable-admission-plugins']).toBe('NodeRestriction,DenyServiceExternalIPs,AlwaysPullImages');
  expect(flags).not.toHaveProperty('admission-control');
});

test('flags are sorted by name', () => {
  const names = containerOf(planOf({ apiServer: { flags: { v: '2', 'event-ttl': '2h' } } }).masters).args.map(
    (flag) => flag.split('=')[0],
  );
  expect(names).toEqual(names.toSorted());
});

test('the token file is passed only when there are tokens', () => {
  expect(apiServer({})).not.toHaveProperty('token-auth-file');
});

test('every controller gets all three kubeconfig flags, for the local API server', () => {
  const { masters } = planOf();
  for (const name of ['kube-controller-manager', 'kube-scheduler', 'cloud-controller-manager']) {
    const flags = flagsOf(masters, name);
    expect([flags['authentication-kubeconfig'], flags['authorization-kubeconfig']]).toEqual([
      flags.kubeconfig,
      flags.kubeconfig,
    ]);
    expect(textAt(masters, flags.kubeconfig)).toContain('server: https://127.0.0.1:6443');
  }
});

test('two owners of one flag is an error that names both', () => {
  const context = { findings: new Findings(), owner: 'audit' };
  const flags = new Flags('kube-apiserver', context).suggest({ v: 1 });
  context.owner = 'logs';
  expect(() => flags.fix({ v: 2 })).toThrow('kube-apiserver --v is set by both audit and logs');
});

test("a unit's flags and variables reach it as they were written", () => {
  const unit = textAt(
    planOf({
      kubelet: { flags: { 'eviction-hard': 'memory.available<5%', 'cgroup-root': '/a b$c' }, env: { A: 'say "50%"' } },
    }).masters,
    '/etc/systemd/system/kubelet.service',
  );
  expect(unit).toContain('--eviction-hard=memory.available<5%%');
  expect(unit).toContain('"--cgroup-root=/a b$$c"');
  expect(unit).toContain('Environment="A=say \\"50%%\\""');
});
