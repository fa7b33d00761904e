import { parse } from 'smol-toml';
import { documentAt, expectFindings, fileOf, flagsOf, planOf, textAt } from '../support/projects';

const CONFIG = '/etc/containerd/config.toml';
const [CRI, RUNTIME, IMAGES] = ['grpc.v1.cri', 'cri.v1.runtime', 'cri.v1.images'].map(
  (name) => `io.containerd.${name}`,
);
const group = (options, cluster) => ({ ...cluster, workers: [{ name: 'own', ...options }, { name: 'plain' }] });
const dropIns = (...configFiles) => group({ containerd: { configFiles } });
const runtime = (plugin, options = '') =>
  `[plugins."${plugin}".containerd.runtimes.gpu]\nruntime_type = "io.containerd.runc.v2"\noptions = { ${options} }\n`;

test("a group's kubelet settings go on top of the cluster's, and reach no other node", () => {
  const kubelet = { flags: { v: '2', 'max-pods': '50' }, env: { A: '1', B: '1' }, configFile: 'all.yaml' };
  const own = { flags: { '--max_pods': '60' }, env: { B: '2' }, configFile: 'own.yaml' };
  const files = {
    'all.yaml': { podPidsLimit: 100, featureGates: { MemoryQoS: true } },
    'own.yaml': { podPidsLimit: 200, featureGates: { KubeletInUserNamespace: false } },
  };
  const { masters, workers } = planOf(group({ kubelet: own }, { kubelet }), files);
  const settingsOf = (node) => {
    const { podPidsLimit, featureGates } = documentAt(node, '/var/lib/kubelet/config.yaml');
    const env = textAt(node, '/etc/systemd/system/kubelet.service').match(/(?<=^Environment=)[AB]=\d/gm);
    return [
      flagsOf(node, 'kubelet').v,
      flagsOf(node, 'kubelet')['max-pods'],
      ...env,
      podPidsLimit,
      Object.keys(featureGates).length,
    ];
  };
  const shared = ['2', '50', 'A=1', 'B=1', 100, 1];
  expect([...workers, masters].map(settingsOf)).toEqual([['2', '60', 'A=1', 'B=2', 200, 2], shared, shared]);
});

test('a group of several types reserves what the smallest can spare', () => {
  const reserved = (options) =>
    documentAt(planOf(group(options)).workers[0], '/var/lib/kubelet/config.yaml').kubeReserved;
  expect(reserved({ instanceTypes: ['m7i.2xlarge', 'm7i.large'] })).toEqual(reserved({ instanceType: 'm7i.large' }));
});

describe("containerd's drop-ins", () => {
  test.each([
    [2, CRI, (plugins) => plugins[CRI].sandbox_image],
    [3, RUNTIME, (plugins) => plugins[IMAGES].pinned_images.sandbox],
  ])(
    "of version %s keep our settings, and a new runtime gets kubelet's cgroup driver",
    (version, plugin, sandboxOf) => {
      const { workers } = planOf(dropIns('gpu.toml'), { 'gpu.toml': runtime(plugin, 'BinaryName = "gpu-runc"') });
      const [own, plain] = workers.map((node) => parse(textAt(node, CONFIG)));
      expect(own.version).toBe(version);
      expect(sandboxOf(own.plugins)).toBe(plain.plugins[CRI].sandbox_image);
      expect(own.plugins[plugin].containerd.runtimes).toMatchObject({
        runc: { options: { SystemdCgroup: true } },
        gpu: { options: { SystemdCgroup: true, BinaryName: 'gpu-runc' } },
      });
      expect(Object.keys(plain.plugins[CRI].containerd.runtimes)).toEqual(['runc']);
    },
  );

  test('count in their order, and a number keeps its type', () => {
    const files = {
      'a.toml': 'oom_score = 1\n[plugins."io.containerd.gc.v1.scheduler"]\npause_threshold = 1.0',
      'b.toml': 'oom_score = -999',
    };
    const config = textAt(planOf(dropIns('a.toml', 'b.toml'), files).workers[0], CONFIG);
    expect(config.match(/^(oom_score|pause_threshold) .*/gm)).toEqual(['oom_score = -999', 'pause_threshold = 1.0']);
  });

  expectFindings(
    [
      [
        'that are not TOML are refused, and not quoted',
        'password = secret',
        /a.toml is not TOML, from line 1, column \d+\. Mend it\.$/,
      ],
      ['that are empty get a warning', '# nothing', /^warning .* is empty/],
      [
        'of version 1 are refused',
        '[plugins.cri]\nsandbox_image = "a"',
        /not of containerd's configuration version 2 or 3/,
      ],
      [
        "with another version's sections are refused",
        `version = 2\n${runtime(RUNTIME)}`,
        /says version 2, but has the sections of 3/,
      ],
      [
        'cannot turn off the cgroup driver',
        runtime(CRI, 'SystemdCgroup = false'),
        /the runtime gpu has SystemdCgroup off/,
      ],
      [
        'cannot name a runtime that is not there',
        `[plugins."${CRI}".containerd]\ndefault_runtime_name = "gpu"`,
        /names no runtime/,
      ],
      [
        'cannot have the old table of mirrors',
        `[plugins."${CRI}".registry.mirrors."docker.io"]\nendpoint = ["a"]`,
        /Use containerd.mirrors/,
      ],
      ["cannot turn off kubelet's plugin", 'disabled_plugins = ["cri"]', /turns off the plugin that kubelet calls/],
    ].map(([name, text, finding]) => [name, dropIns('a.toml'), { 'a.toml': text }, finding]),
  );
  expectFindings([
    [
      'have one version',
      dropIns('a.toml', 'b.toml'),
      { 'a.toml': runtime(CRI), 'b.toml': runtime(RUNTIME) },
      /b.toml is of version 3, but a.toml is of 2/,
    ],
    [
      'that name no version take that of the others',
      dropIns('a.toml', 'b.toml'),
      { 'a.toml': 'oom_score = 1', 'b.toml': runtime(RUNTIME) },
    ],
  ]);
});

test("mirrors keep their order, and one with the API's root in its path is told so", () => {
  const urls = ['https://b.example.com', 'https://a.example.com/v2/hub'];
  const [own] = planOf(group({ containerd: { mirrors: [{ registry: 'docker.io', urls }] } })).workers;
  const capabilities = ['pull', 'resolve'];
  expect(Object.entries(parse(textAt(own, '/etc/containerd/certs.d/docker.io/hosts.toml')).host)).toEqual([
    [urls[0], { capabilities }],
    [urls[1], { capabilities, override_path: true }],
  ]);
});

test("registry credentials go into kubelet's own folder, for root alone", () => {
  const secretArn = 'arn:aws:secretsmanager:eu-west-1:111122223333:secret:a-AbCdEf';
  const [own] = planOf(
    group({ registryCredentials: { secretArn }, kubelet: { flags: { 'root-dir': '/data/kubelet/' } } }),
  ).workers;
  expect(fileOf(own, '/data/kubelet/config.json')).toMatchObject({
    mode: '0600',
    content: { kind: 'secret', arn: secretArn },
  });
});
