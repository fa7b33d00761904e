import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { stringifyYaml } from '../../spec/yaml';
import { METADATA_URL, SERVICE_ADDRESS, STS_URL } from '../site';

/** What a guest boots from: read-only folders, the topmost first. */
export type MachineImage = readonly string[];

/** What every process of a guest needs in order to find the mocks. Without it, an SDK asks the real metadata address. */
export const GUEST_ENVIRONMENT = [
  `AWS_EC2_METADATA_SERVICE_ENDPOINT=${METADATA_URL}`,
  `AWS_ENDPOINT_URL_STS=${STS_URL}`,
  'NODE_OPTIONS=--use-openssl-ca',
  'SSL_CERT_FILE=/etc/ssl/certs/ca-certificates.crt',
];

/** Units that would act on the host's kernel, or that serve no purpose in a guest. */
const MASKED = [
  ...['systemd-udevd', 'systemd-udev-trigger', 'systemd-sysctl', 'systemd-binfmt', 'systemd-modules-load'],
  ...[
    'systemd-pstore',
    'console-getty',
    'e2scrub_reap',
    'e2scrub_all',
    'apt-daily',
    'apt-daily-upgrade',
    'haproxy',
    'docker-registry',
  ],
].map((name) => `${name}.service`);

const DATA_SOURCE = 'usr/lib/python3/dist-packages/cloudinit/sources/DataSourceEc2.py';

const DATA_SOURCE_EDITS: [RegExp, string][] = [
  // cloud-init would fall back on the real metadata addresses.
  [/metadata_urls = \[(\s*"[^"]*",?)+\s*\]/, `metadata_urls = ["${METADATA_URL}"]`],
  // cloud-init asks for an IMDSv2 token only on hardware that it takes for EC2's.
  [/"\/sys\/hypervisor\/uuid"/, '"/etc/hypervisor-uuid"'],
  // cloud-init's early stage would run DHCP.
  [/if self\.cloud_name not in supported_platforms:/, 'if True:'],
];

/** Makes a Debian root file system behave as an EC2 image, by a layer on top of it. */
export function ec2Image(root: string, layer: string, trustedCertificate: string): MachineImage {
  const original = (path: string) => readFileSync(join(root, path), 'utf8');
  const cloudInit = {
    datasource: { Ec2: { metadata_urls: [METADATA_URL], max_wait: 30, timeout: 5 } },
    network: { config: 'disabled' },
    updates: { network: { when: ['boot-new-instance'] } },
    manage_etc_hosts: false,
    users: [],
    cloud_init_modules: ['bootcmd', 'write_files', 'set_hostname'],
    cloud_config_modules: ['runcmd'],
    cloud_final_modules: ['scripts_user'],
  };

  writeTree(layer, {
    [DATA_SOURCE]: DATA_SOURCE_EDITS.reduce((source, [pattern, replacement]) => {
      if (!pattern.test(source)) throw new Error(`This cloud-init has no ${pattern.source}, so it cannot be confined`);
      return source.replace(pattern, replacement);
    }, original(DATA_SOURCE)),
    'etc/hypervisor-uuid': 'ec2e1916-9099-7caf-fd21-012345abcdef\n',
    // ds-identify is a shell script, and understands this list only on one line.
    'etc/cloud/cloud.cfg.d/90-rehearsal.cfg': `datasource_list: [Ec2]\n${stringifyYaml([cloudInit])}`,
    'etc/systemd/system.conf.d/rehearsal.conf': `[Manager]\nDefaultEnvironment=${GUEST_ENVIRONMENT.join(' ')}\nShowStatus=no\n`,
    'etc/ssl/certs/ca-certificates.crt': trustedCertificate,
    'etc/resolv.conf': `nameserver ${SERVICE_ADDRESS}\n`,
    'etc/hosts': '',
    'etc/machine-id': '',
  });
  mkdirSync(join(layer, 'etc/systemd/system'));
  for (const unit of MASKED) symlinkSync('/dev/null', join(layer, 'etc/systemd/system', unit));
  return [layer, root];
}

export function writeTree(folder: string, files: Record<string, string | Buffer>): void {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
}
