/** Units, with what the real systemd makes of them. test/boot/long/units.test.ts holds these verdicts to it. */

const service = (...lines) => ['a.service', `[Service]\n${lines.join('\n')}\n`];
const running = (...lines) => service('ExecStart=/bin/true', ...lines);
const timer = (...lines) => ['a.timer', `[Timer]\n${lines.join('\n')}\n`];
const socket = (...lines) => ['a.socket', `[Socket]\n${lines.join('\n')}\n`];
const mount = (name, where) => [name, `[Mount]\nWhat=tmpfs\nType=tmpfs\nWhere=${where}\n`];

/** Each is a name, a text, and its drop-ins by their path below the units' folder. */
export const UNITS = {
  refuses: [
    ['a.service', ''],
    ['a.service', 'ExecStart=/bin/true\n'],
    ['a.service', '[service]\nExecStart=/bin/true\n'],
    ['a.service', '[Service] # ours\nExecStart=/bin/true\n'],
    ['a.service', '[Unit]\nExecStart=/bin/true\n'],
    ['a.service', '[Unit]\nDescription=a \\\n[Service]\nExecStart=/bin/true\n'],
    service('Execstart=/bin/true'),
    service('ExecStartPre=/bin/true'),
    service('ExecStop=/bin/true'),
    service('Type=simple', 'RemainAfterExit=yes', 'ExecStop=/bin/true'),
    running('ExecStart='),
    running('ExecStart=/bin/true'),
    running('ExecStart=/bin/true', 'Type=Oneshot'),
    running('ExecStart=/bin/true', 'Type=oneshot # once'),
    ...['/bin/true ; /bin/true', './ship.sh', 'bin/ship', '~/ship.sh', '$HOME/ship', '/opt/ship/', '-./ship.sh'].map(
      (command) => service(`ExecStart=${command}`),
    ),
    ...['/bin/sh -c "true', "/bin/echo it's", '/bin/date +%F', './a'].map((line) => running(`ExecStartPre=${line}`)),
    ...['always', 'on-success'].map((when) => running('Type=oneshot', `Restart=${when}`)),
    ...['Type=dbus', 'WorkingDirectory=opt/a', 'WorkingDirectory=/opt/../a', 'WorkingDirectory="/opt/a"'].map((line) =>
      running(line),
    ),
    ...['RootDirectory=a', 'User=1000:1000', 'Group=a/b', 'DynamicUser=maybe'].map((line) => running(line)),
    [...running(), { 'a.service.d/b.conf': '[Service]\nExecStart=/bin/true\n' }],
    [...running(), { 'service.d/b.conf': '[Service]\nType=dbus\n' }],
    ['a-b.service', running()[1], { 'a-.service.d/b.conf': '[Service]\nExecStart=\n' }],
    timer('Persistent=true'),
    timer('OnBootSec=5min', 'OnCalendar='),
    ...['5 mins', 'soon', '5S', '-5', '1,5h'].map((span) => timer(`OnBootSec=${span}`)),
    ...['*/5 * * * *', '0 4 * * *', 'every day', 'nightly', '25:00', '*:*/5', '*-13-01', '4am', '"daily"', '15min'].map(
      (event) => timer(`OnCalendar=${event}`),
    ),
    socket('Accept=no'),
    socket('ListenStream=80', 'Accept=yes', 'Service=a.service'),
    ...['localhost:80', 'a.sock', '70000', ':80', 'unix:///run/a'].map((address) => socket(`ListenStream=${address}`)),
    ['a.path', '[Path]\nPathExists=opt/a\n'],
    mount('data.mount', '/mnt/data'),
    mount('mnt-my-data.mount', '/mnt/my-data'),
    mount('mnt-a@b.mount', '/mnt/a@b'),
    ['mnt-data.mount', '[Mount]\nWhere=/mnt/data\n'],
    ['data.automount', '[Automount]\nWhere=/mnt/data\n'],
    ['a.swap', '[Swap]\nWhat=/swapfile\n'],
  ],
  'passes over a line of': [
    ['a.service', `Description=a\n${running()[1]}`],
    ...['[Timer]', '[install]', 'Restrat=always', 'WantedBy=multi-user.target', 'After=a.target', '--verbose'].map(
      (line) => running(line),
    ),
    ...['Restart=yes', 'Restart=Always', 'Type=daemon', 'KillMode=all', 'RestartSec=5 secs', 'TimeoutStopSec=no'].map(
      (line) => running(line),
    ),
    ...['RemainAfterExit=yes # stay', 'Environment=A=b c', 'Environment=A', 'EnvironmentFile=a.env'].map((line) =>
      running(line),
    ),
    ...['ExecStartPre=-./a', 'ExecStartPre=-/bin/date +%F', 'WorkingDirectory=-a'].map((line) => running(line)),
    ...['network', 'a.target, b.target'].map((names) => running('[Unit]', `After=${names}`)),
    [...running(), { 'a.service.d/b.conf': '[Service]\nExecStartPre=./a\nType=dbus\n' }],
    timer('OnBootSec=1h', 'OnCalendar=0 4 * * *'),
  ],
  takes: [
    ['a.service', '\ufeff[Service]\r\n; b\r\n  ExecStart = /bin/echo \\\r\n# c\r\n  d\r\n'],
    ['a@b.service', '[Service]\nExecStart=/bin/echo %i\n'],
    running('X-Team=a', '[X-Team]', 'anything', '[Install]', 'WantedBy=multi-user.target'),
    ...['true', '-/bin/true', '@/bin/sh name', '+-/bin/true', '"/bin/true"', '/bin/echo \\; a', '/bin/date +%%F'].map(
      (command) => service(`ExecStart=${command}`),
    ),
    service('ExecStart=/bin/sh -c "a | b; echo \\"it\'s\\" 100% >/c"'),
    service(`ExecStart=/bin/echo ${'aAbBCdDEfgGhHiIjJlLmMnNopPqsStTuUvVwWyY'.replace(/./g, '%$& ')}`),
    service('RemainAfterExit=yes', 'ExecStop=/bin/true'),
    ['a.service', '[Unit]\nSuccessAction=exit\n'],
    running('ExecStart=', 'ExecStart=/bin/true'),
    running('Type=oneshot', 'ExecStart=/bin/true ; /bin/true', 'Restart=on-failure'),
    running('Type=notify', 'Restart=on-abnormal', 'KillMode=mixed', 'TimeoutStartSec=infinity', 'RestartSec=0.5'),
    running('Environment="A=b c" D=\'e f\' G=', 'EnvironmentFile=-/etc/a', 'WorkingDirectory=~', 'User=1000'),
    running('WorkingDirectory=-%h/a', 'NoNewPrivileges=True', 'PrivateTmp=on', 'ProtectSystem=strict', 'Delegate=cpu'),
    running('StartLimitInterval=0', '[Unit]', 'After=a@%i.service dev-sda\\x2d1.device', 'StartLimitIntervalSec=0'),
    [...service('Restart=always'), { 'a.service.d/b.conf': '[Service]\nExecStart=/bin/true\n' }],
    [...running(), { 'a.service.d/b.conf': '[Service]\nExecStart=\nExecStart=/bin/true\n' }],
    ['a-b.service', running()[1], { 'a-.service.d/b.conf': '[Service]\nType=dbus\n', 'a-b.service.d/b.conf': '#\n' }],
    timer('OnClockChange=yes'),
    ...['90', '1h 30min', '1h30m', '2 weeks', '1.5h', '300ms20s', '1 2'].map((span) =>
      timer(`OnUnitActiveSec=${span}`),
    ),
    ...['daily', 'Weekly UTC', '*:0/15', '*-*-* 4:00:00', 'Mon..Fri 22:30', 'Sat,Sun *-*-1..7 00,12:00:00 UTC', 'Mon']
      .concat('*-02~03', '2031-03-05', '03-05 08:05:40.5', 'Wednesday, 17:48', '@1900000000', 'daily utc', '*:*:*')
      .map((event) => timer(`OnCalendar=${event}`)),
    ...['80', '127.0.0.1:80', '[::]:80', '/run/a.sock', '@a', '%t/a'].map((address) =>
      socket(`ListenStream=${address}`),
    ),
    ['a.path', '[Path]\nDirectoryNotEmpty=/opt/a\n'],
    mount('mnt-my\\x2ddata.mount', '/mnt/my-data'),
    mount('mnt-caf\\xc3\\xa9\\x20.a_b.mount', '/mnt//café .a_b/'),
    ['mnt-data.mount', '[Mount]\nWhat=/dev/sdb\n'],
    ['mnt-data.automount', '[Automount]\nWhere=/mnt/data\n'],
    ['swapfile.swap', '[Swap]\nWhat=/swapfile\n'],
    ['team.slice', '[Slice]\nMemoryMax=1G\n'],
    ['team.target', '[Unit]\nWants=a.service\n'],
  ],
};

export const UNIT_CASES = Object.entries(UNITS).flatMap(([verdict, units]) =>
  units.map(([name, content, dropIns = {}]) => [verdict, name, content, dropIns]),
);
