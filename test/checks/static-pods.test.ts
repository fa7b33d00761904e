import { checkSeed } from '../../lib/checks';
import { isManifest } from '../../lib/protocol/conventions';
import { DOUBTFUL_PODS, INVALID_PODS, VALID_PODS } from '../support/pod-cases';
import { expectFindings, findingsOf, planOf, pod, textAt } from '../support/projects';

const findingsOfPod = (manifest) => findingsOf({ staticPods: ['pod.yaml'] }, { 'pod.yaml': JSON.stringify(manifest) });

test.each(INVALID_PODS)('a static pod is refused at %s: %j', (place, manifest) => {
  const errors = findingsOfPod(manifest).filter((finding) => /^error manifest-invalid: \S+\/pod.yaml/.test(finding));
  expect(errors).toContainEqual(expect.stringContaining(place));
});

test.each(VALID_PODS.map((manifest) => [manifest]))('a static pod is accepted: %j', (manifest) => {
  expect(findingsOfPod(manifest)).toEqual([]);
});

test.each(DOUBTFUL_PODS)('a static pod is only warned of: %s', (words, manifest) => {
  const findings = findingsOfPod(manifest);
  expect(findings).toEqual([expect.stringContaining(words)]);
  expect(findings[0]).toMatch(/^warning/);
});

describe('a field that the table lacks', () => {
  expectFindings([
    [
      'may be new in a later release',
      { kubernetesVersion: '1.36.3', staticPods: ['p'] },
      { p: pod({ workloadRef: { name: 'a' } }) },
      /^warning .*unless it is newer than Kubernetes 1.34/,
    ],
  ]);
});

test('no finding quotes a value', () => {
  const env = [
    { name: 'A', value: 31_337 },
    { name: 'B', valueFrom: 'hunter2' },
  ];
  const findings = findingsOfPod(pod({}, { env, command: 'a --password=hunter2' }));
  expect(findings).toHaveLength(3);
  expect(findings.join()).not.toMatch(/hunter2|31337/);
});

test.each(['1.33.4', '1.34.3'])("our own pods pass as a user's would on %s", (kubernetesVersion) => {
  const { masters } = planOf({ kubernetesVersion, proxy: { url: 'http://proxy.example.com' } });
  const ours = masters.files.filter(({ path }) => isManifest(path));
  expect(ours).toHaveLength(5);

  const files = ours.map(({ path }) => ({
    path: path.replace('.yaml', '-copy.yaml'),
    content: textAt(masters, path).replace(/<kubeseed:image:.*>/, 'example.com/a:1'),
  }));
  const ofManifests = (finding) => /manifest-invalid|field-ignored|setting-doubtful/.test(finding);
  expect(findingsOf({ kubernetesVersion, files }).filter(ofManifests)).toEqual([]);
});

test("a NodeSeed's pod is judged too", () => {
  const content = JSON.stringify(pod({ hostNetwork: 'yes' }));
  const { findings } = checkSeed({ files: [{ path: '/etc/kubernetes/manifests/a.json', content }] }, '.');
  expect(findings.map(({ code }) => code)).toContain('manifest-invalid');
});
