import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { stringify } from 'yaml';
import { checkClusterFile } from '../../lib/checks';
import { documentOf, preview } from '../../lib/protocol/content';

export const MINIMAL = 'name: demo\nkubernetesVersion: 1.34.3\n';

const root = mkdtempSync(join(tmpdir(), 'kubeseed-test-'));
afterAll(() => rmSync(root, { recursive: true }));

/** A folder of files. What is neither text nor bytes is written as YAML. */
export function project(files = {}) {
  const folder = mkdtempSync(join(root, 'project-'));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(
      join(folder, name),
      typeof content === 'string' || Buffer.isBuffer(content) ? content : stringify(content),
    );
  }
  return folder;
}

/** The path of a cluster.yaml: the smallest one, with more YAML after it or more options in it. */
export function clusterFile(cluster = '', files = {}) {
  const text =
    typeof cluster === 'string' ? MINIMAL + cluster : { name: 'demo', kubernetesVersion: '1.34.3', ...cluster };
  return join(project({ 'cluster.yaml': text, ...files }), 'cluster.yaml');
}

export function check(cluster, files) {
  return checkClusterFile(clusterFile(cluster, files));
}

/** Each finding as `severity code: message`. */
export function findingsOf(cluster, files) {
  return check(cluster, files).findings.map(({ severity, code, message }) => `${severity} ${code}: ${message}`);
}

export function planOf(cluster, files) {
  const { plan, findings } = check(cluster, files);
  if (!plan) throw new Error(findings.map(({ message }) => message).join('\n'));
  return plan;
}

export const fileOf = (node, path) => node.files.find((file) => file.path === path);
export const textAt = (node, path) => preview(fileOf(node, path).content).toString();
export const documentAt = (node, path) => documentOf(fileOf(node, path).content);
export const containerOf = (node, pod = 'kube-apiserver') =>
  documentAt(node, `/etc/kubernetes/manifests/${pod}.yaml`).spec.containers[0];

/** A program's flags, with the values of a repeated one joined by spaces. */
export function flagsOf(node, program = 'kube-apiserver') {
  const flags = {};
  for (const { name, value } of node.programs.find((one) => one.name === program).flags) {
    flags[name] = name in flags ? `${flags[name]} ${value}` : value;
  }
  return flags;
}

export function pod(spec = {}, container = {}) {
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name: 'helper', namespace: 'kube-system' },
    spec: { hostNetwork: true, containers: [{ name: 'helper', image: 'example.com/helper:1', ...container }], ...spec },
  };
}

/** Rows of a name, a cluster, its side files, and the one finding that it must give; with none, it must give none. */
export function expectFindings(rows) {
  test.each(rows.map(([name, cluster, files, finding]) => [name, cluster, files, finding]))(
    '%s',
    (_, cluster, files, finding) => {
      expect(findingsOf(cluster, files)).toEqual(
        [finding ?? []].flat().map((pattern) => expect.stringMatching(pattern)),
      );
    },
  );
}
