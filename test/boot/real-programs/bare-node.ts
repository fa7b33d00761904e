/** A guest with a master's files and programs, on which one program at a time is started with other settings. */
import { chmodSync, copyFileSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Credentials } from '../../../lib/deploy/credentials';
import { Filler } from '../../../lib/deploy/filler';
import { Planner } from '../../../lib/plan/plan-cluster';
import { bytesOf, isInline } from '../../../lib/protocol/content';
import { Guest } from '../../../lib/rehearsal/machine/guest';
import { ec2Image, writeTree } from '../../../lib/rehearsal/machine/machine-image';
import { Network } from '../../../lib/rehearsal/machine/network';
import { run, until } from '../../../lib/rehearsal/processes';
import { sealedWorkspace } from '../../../lib/rehearsal/seal';
import { installTools } from '../../../lib/rehearsal/tools';
import { kubernetesPrograms } from '../../../lib/rehearsal/tools/packages';
import { readClusterFile } from '../../../lib/spec/cluster-file';
import { resolveSpec } from '../../../lib/spec/cluster-spec';
import { Findings } from '../../../lib/spec/findings';
import { clusterFile } from '../../support/projects';
import { MemoryStore } from '../../support/services';
import { ADDRESS, PROGRAMS } from './programs';

const FACTS = { KUBESEED_INSTANCE_ID: 'i-0123456789abcdef0', KUBESEED_ZONE: 'us-east-1a', KUBESEED_ADDRESS: ADDRESS };
/** Nothing but the program that is tried may start by itself. */
const LEFT_OUT = /^\/etc\/(kubernetes\/manifests|kubeseed|systemd\/system\/(?!containerd))|^\/opt\/kubeseed\/agent/;

export class BareNode {
  credentials = new Credentials(new MemoryStore());
  running = new Set();

  static async start(version) {
    const node = new BareNode();
    await node.boot(version);
    return node;
  }

  async boot(version) {
    const tools = await installTools();
    const folder = mkdtempSync(join(sealedWorkspace(), 'bare-'));
    const { kubernetesVersion, etcd, artifacts } = tools.optionsFor(version);
    this.base = { kubernetesVersion, etcd, artifacts, masters: { count: 1 } };
    this.usual = await this.nodeOf(this.clusterFile({}));

    const layer = join(folder, 'programs');
    writeTree(layer, {
      ...this.usual.files,
      '/etc/cloud/cloud-init.disabled': '',
      '/etc/kubernetes/manifests/.keep': '',
    });
    await installPrograms(layer, tools, await kubernetesPrograms(version));
    this.network = new Network(folder, () => []);
    await this.network.start(tools);
    const image = [layer, ...ec2Image(tools.root, join(folder, 'image'), tools.authority.certificate)];
    this.guest = new Guest({ folder, image, network: this.network, address: ADDRESS, vpcCidr: '10.0.0.0/16' });
    await this.guest.powerOn();
    await until('containerd', () => this.guest.run('systemctl', 'start', 'containerd').then(() => true));
  }

  async stop() {
    await this.guest.powerOff();
    await this.network.stop();
  }

  /** The path of a cluster.yaml with these options, set to this node's versions. */
  clusterFile(options, files) {
    return clusterFile({ ...this.base, ...options, etcd: { ...this.base.etcd, ...options.etcd } }, files);
  }

  /**
   * What becomes of a program under a cluster file, whatever the checks think of the file: it `starts`, it `exits`,
   * or it `hangs`, doing neither in `seconds`. One that is ready may still exit, so it is watched for `settling` more.
   */
  async attempt(program, file, times = {}) {
    const node = await this.nodeOf(file);
    const changed = Object.entries(node.files).filter(([path, bytes]) => !this.usual.files[path]?.equals(bytes));
    await this.runOnly(PROGRAMS[program].needs);
    writeTree(this.guest.path(''), Object.fromEntries(changed));
    try {
      return await this.launch(program, node, times);
    } finally {
      await this.end(program);
      for (const [path] of changed) {
        if (this.usual.files[path]) writeTree(this.guest.path(''), { [path]: this.usual.files[path] });
        else rmSync(this.guest.path(path));
      }
    }
  }

  async nodeOf(file) {
    const findings = new Findings();
    const spec = resolveSpec(readClusterFile(file, findings).options, findings);
    const plan = new Planner(spec, { directory: dirname(file) }, findings).cluster();
    const values = new Proxy({ 'slot-name': 'master-0' }, { get: (known, name) => known[name] ?? ADDRESS });
    // Certificates are issued once, so that only the files which the options change differ.
    this.filler ??= new Filler({ seed: plan.masters, slot: 'master-0', values, credentials: this.credentials });
    const seeded = plan.masters.files.filter(({ path, content }) => isInline(content) && !LEFT_OUT.test(path));
    const files = {};
    for (const { path, content } of seeded) files[path] = bytesOf(await this.filler.fill(content));
    return { files, spec: plan.spec, programs: await this.filler.fill(plan.masters.programs) };
  }

  async runOnly(programs) {
    for (const name of [...this.running].reverse().filter((one) => !programs.includes(one))) await this.end(name);
    for (const name of programs.filter((one) => !this.running.has(one))) {
      const { outcome, log } = await this.launch(name, this.usual, { seconds: 120, settling: 0 });
      if (outcome !== 'starts') throw new Error(`${name} ${outcome} with our own settings: ${log}`);
    }
  }

  async launch(name, node, { seconds = 40, settling = 0.5 }) {
    const { command, prepare, isReady } = PROGRAMS[name];
    const { words, env = {} } = command(node);
    const [logFile, exitFile] = [`/run/${name}.log`, `/run/${name}.exited`];
    for (const file of [logFile, exitFile]) rmSync(this.guest.path(file), { force: true });
    await prepare?.(this.guest);

    this.running.add(name);
    await this.guest.run(
      ...['systemd-run', '--quiet', '--collect', `--unit=bare-${name}`, '--expand-environment=no'],
      ...[`StandardOutput=append:${logFile}`, `ExecStopPost=/bin/touch ${exitFile}`, 'KillSignal=SIGKILL'].map(
        (one) => `--property=${one}`,
      ),
      ...Object.entries(env).map(([variable, value]) => `--setenv=${variable}=${value}`),
      ...[
        `/usr/local/bin/${name}`,
        ...words.map((word) => word.replace(/\$\{(KUBESEED_\w+)\}/g, (_, fact) => FACTS[fact])),
      ],
    );
    const log = () => (existsSync(this.guest.path(logFile)) ? readFileSync(this.guest.path(logFile), 'utf8') : '');
    const hasExited = () => existsSync(this.guest.path(exitFile));
    const outcome = await until(name, async () => hasExited() || (await isReady(this.guest, log())), seconds).then(
      () =>
        until('its exit', hasExited, settling).then(
          () => 'exits',
          () => 'starts',
        ),
      () => 'hangs',
    );
    return { outcome, log: log() };
  }

  async end(name) {
    // A unit that has exited is gone already.
    await this.guest.run('sh', '-c', `systemctl stop bare-${name} || true`);
    this.running.delete(name);
  }
}

async function installPrograms(layer, tools, kubernetes) {
  const install = (from, path) => {
    mkdirSync(dirname(join(layer, path)), { recursive: true });
    copyFileSync(from, join(layer, path));
    chmodSync(join(layer, path), 0o755);
  };
  for (const name of Object.keys(PROGRAMS))
    install(name === 'etcd' ? tools.etcd.at(-1) : join(kubernetes, name), `/usr/local/bin/${name}`);
  install(join(tools.downloads, 'runc'), '/usr/local/sbin/runc');
  install(join(tools.downloads, 'ecrCredentialProvider'), '/opt/kubeseed/credential-providers/ecr-credential-provider');
  await run([
    'tar',
    '--extract',
    '--file',
    join(tools.downloads, 'containerd.tar'),
    '--directory',
    join(layer, 'usr/local'),
  ]);
}
