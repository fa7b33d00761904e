/** The automated control-plane and etcd checks of the CIS Kubernetes Benchmark 1.11. docs/security.md has the exception. */
import { flagsOf, planOf } from '../support/projects';

const SET = /./;
const FLAGS = {
  'kube-apiserver': [
    ['1.2.2', 'token-auth-file', /^$/],
    ['1.2.4', 'kubelet-client-certificate', SET],
    ['1.2.4', 'kubelet-client-key', SET],
    ['1.2.5', 'kubelet-certificate-authority', SET],
    ['1.2.6-8', 'authorization-mode', /^Node,RBAC$/],
    ['1.2.10,14', 'enable-admission-plugins', /^NodeRestriction$/],
    ['1.2.12-13', 'disable-admission-plugins', /^$/],
    ['1.2.15', 'profiling', /^false$/],
    ['1.2.16', 'audit-log-path', SET],
    ['1.2.17', 'audit-log-maxage', /^30$/],
    ['1.2.18', 'audit-log-maxbackup', /^10$/],
    ['1.2.19', 'audit-log-maxsize', /^100$/],
    ['1.2.21', 'service-account-lookup', /^(true)?$/],
    ['1.2.22', 'service-account-key-file', SET],
    ['1.2.23', 'etcd-certfile', SET],
    ['1.2.23', 'etcd-keyfile', SET],
    ['1.2.24', 'tls-cert-file', SET],
    ['1.2.24', 'tls-private-key-file', SET],
    ['1.2.25', 'client-ca-file', SET],
    ['1.2.26', 'etcd-cafile', SET],
    ['1.2.30', 'service-account-extend-token-expiration', /^false$/],
  ],
  'kube-controller-manager': [
    ['1.3.2', 'profiling', /^false$/],
    ['1.3.3', 'use-service-account-credentials', /^true$/],
    ['1.3.4', 'service-account-private-key-file', SET],
    ['1.3.5', 'root-ca-file', SET],
    ['1.3.6', 'feature-gates', /^$/],
    ['1.3.7', 'bind-address', /^127\.0\.0\.1$/],
  ],
  'kube-scheduler': [
    ['1.4.1', 'profiling', /^false$/],
    ['1.4.2', 'bind-address', /^127\.0\.0\.1$/],
  ],
  etcd: [
    ['2.1', 'cert-file', SET],
    ['2.1', 'key-file', SET],
    ['2.2', 'client-cert-auth', /^true$/],
    ['2.3', 'auto-tls', /^$/],
    ['2.4', 'peer-cert-file', SET],
    ['2.4', 'peer-key-file', SET],
    ['2.5', 'peer-client-cert-auth', /^true$/],
    ['2.6', 'peer-auto-tls', /^$/],
    ['2.7', 'trusted-ca-file', /etcd\/ca\.crt$/],
  ],
};

const { masters } = planOf();

test.each(Object.entries(FLAGS).flatMap(([program, rows]) => rows.map(([id, ...rest]) => [id, program, ...rest])))(
  '%s: %s --%s',
  (_, program, flag, expected) => {
    expect(flagsOf(masters, program)[flag] ?? '').toMatch(expected);
  },
);

test("1.1: the manifests, etcd's unit, the kubeconfigs and the PKI belong to root alone", () => {
  const files = masters.files.filter(({ path }) =>
    /^\/etc\/kubernetes\/(manifests\/|pki\/|[\w-]+\.conf$)|\/etcd\.service$/.test(path),
  );
  expect(files.length).toBeGreaterThan(30);
  expect(files.filter(({ mode, uid, gid }) => `${mode} ${uid}:${gid}` !== '0600 0:0').map(({ path }) => path)).toEqual(
    [],
  );
});

test("4.1.1: kubelet's unit and its drop-ins belong to root alone", () => {
  const files = masters.files.filter(({ path }) => path.includes('/kubelet.service'));
  expect(files.map(({ mode, uid }) => `${mode} ${uid}`)).toEqual(['0600 0', '0600 0']);
});
