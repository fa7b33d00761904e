import { checkCluster } from '../../lib/checks';
import { placeholder } from '../../lib/spec/placeholders';
import { check, expectFindings, findingsOf, planOf } from '../support/projects';
import { UNIT_CASES } from '../support/unit-cases';

const unit = (lines, more) => ({ units: [{ name: 'a.service', content: `[Service]\n${lines}\n`, ...more }] });
const script = (content, mode = '0755') => ({
  ...unit('ExecStart=/opt/a.sh'),
  files: [{ path: '/opt/a.sh', content, mode }],
});
const dropIn = (name, content) => ({ files: [{ path: `/etc/systemd/system/${name}.d/team.conf`, content }] });

test.each(UNIT_CASES)('the check knows that systemd %s %s: %j %j', (verdict, name, content, dropIns) => {
  const files = Object.entries(dropIns).map(([path, content]) => ({ path: `/etc/systemd/system/${path}`, content }));
  const codes = check({ units: [{ name, content }], files }).findings.map(({ code }) => code);

  if (verdict === 'refuses') expect(codes).toContain('unit-invalid');
  else expect(codes).toEqual(verdict === 'takes' ? [] : ['unit-doubtful']);
});

describe('a unit', () => {
  const template = { name: 'a@.service' };
  expectFindings([
    [
      'that is started is no template',
      unit('ExecStart=true', template),
      {},
      /error unit-invalid: a@.service is a temp/,
    ],
    ['that is not started may be one', unit('ExecStart=true', { ...template, start: false }), {}],
    ['that is not started holds no boot up', unit('Type=simple', { start: false }), {}, /warning .*no ExecStart=/],
    ['may be masked', unit('', { content: '', start: false }), {}],
    [
      'is told the key that was meant',
      unit('Execstart=true'),
      {},
      [/line 2 of a.service: \[Service\] has no key Execstart.* Closest: ExecStart/, /error .*no ExecStart=/],
    ],
    ["is told a key's section", unit('ExecStart=true\nAfter=b.target'), {}, /Move it to \[Unit\]/],
    [
      'is told the name of a mount',
      { units: [{ name: 'a.mount', content: '[Mount]\nWhat=tmpfs\nWhere=/mnt/my-data' }] },
      {},
      /Call it mnt-my\\x2ddata.mount/,
    ],
    ['must let the seeder stop it', unit('ExecStart=true\n[Unit]\nRefuseManualStop=yes'), {}, /error .*seeder stops/],
    ['should let the seeder start it', unit('ExecStart=true\n[Unit]\nRefuseManualStart=1'), {}, /warning .*start: f/],
    ['of ours can be broken by a drop-in', dropIn('kubelet.service', '[Service]\nExecStart=a'), {}, /error .*several/],
    ["of the image's has only its drop-in judged", dropIn('ssh.service', '[Service]\nRestart=1'), {}, /passes over/],
    [
      'may be completed by a drop-in that only the deploy reads',
      { ...unit('Restart=always'), files: [{ path: '/etc/systemd/system/a.service.d/a.conf', s3Uri: 's3://b/k' }] },
      {},
      /not-checked/,
    ],
  ]);
});

describe("a unit's command", () => {
  expectFindings([
    ['should be written', unit('ExecStart=/opt/a.sh'), {}, /warning .*names \/opt\/a.sh, but nothing writes it/],
    ['may be provided', { ...unit('ExecStart=/opt/a.sh'), providedPaths: ['/opt/a.sh'] }, {}],
    ['may be fetched by an earlier one', unit('ExecStartPre=curl -o /opt/a example.com\nExecStart=/opt/a'), {}],
    ['may be one of ours', unit('ExecStart=/usr/local/bin/kubectl version'), {}],
    ['may be optional', unit('ExecStart=-/opt/a.sh'), {}],
    ['may be a script', script('#!/bin/sh\n'), {}],
    ['should be executable', script('#!/bin/sh\n', '0644'), {}, /warning .*mode 0644/],
    ['should name its interpreter', script('echo\n'), {}, /names no interpreter/],
    ['should not come from Windows', script('#!/bin/sh\r\n'), {}, /Save it with LF/],
    ['is read by no shell', unit('ExecStart=/bin/echo a > /b'), {}, /plain arguments/],
    ['needs its environment file', unit('EnvironmentFile=/etc/a\nExecStart=true'), {}, /names \/etc\/a/],
  ]);
});

test('our own units pass on every kind of node', () => {
  const nodes = ['masters', 'apiServers', 'workers'];
  const cluster = { apiServers: {}, workers: [{ name: 'a' }], proxy: { url: 'http://proxy.example.com' } };
  expect(findingsOf({ ...cluster, ...unit('ExecStart=true', { nodes }) })).toEqual([]);
});

test('an escaped name is started as it is written', () => {
  const name = 'mnt-my\\x2ddata.mount';
  expect(planOf({ units: [{ name, content: '[Mount]\nWhat=tmpfs\n' }] }).masters.units).toContain(name);
});

test('no finding quotes a value, or a line that is no setting', () => {
  const findings = findingsOf(unit('Environment=A=b hunter2\nhunter2\nExecStart=./a --password=hunter2'));
  expect(findings).toHaveLength(3);
  expect(findings.join()).not.toContain('hunter2');
});

test.each([
  ['a value', 'ExecStart=TOKEN\nRestartSec=TOKEN', []],
  ['whole lines', 'TOKEN', ['not-checked']],
])('a CDK token may stand for %s', (_, lines, codes) => {
  const options = unit(lines.replaceAll('TOKEN', placeholder('value', 'token-0')));
  const { findings } = checkCluster({ name: 'demo', kubernetesVersion: '1.34.3', ...options }, { directory: '.' });
  expect(findings.map(({ code }) => code)).toEqual(codes);
});
