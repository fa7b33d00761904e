import * as fs from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { auditLayout, podLayout } from '../../lib/agent/shipper/layouts';
import { said, shipping } from './shipping';

const HOUR = 3_600_000;
const DAY = 24 * HOUR;

let log;
let clock = Date.now() - HOUR;
const now = () => new Date(clock++).toISOString();
const at = (name) => join(log.folder, name);
const numbered = (count, line) => Array.from({ length: count }, (_, index) => line(index));

function append(name, lines) {
  fs.mkdirSync(join(at(name), '..'), { recursive: true });
  fs.appendFileSync(at(name), lines.map((line) => `${line}\n`).join(''));
  return lines;
}

function compress(name) {
  fs.writeFileSync(at(`${name}.gz`), gzipSync(fs.readFileSync(at(name))));
  fs.rmSync(at(name));
}

/** What this process has open in the log's folder. */
function openFiles() {
  const target = (fd) => (fs.existsSync(`/proc/self/fd/${fd}`) ? fs.readlinkSync(`/proc/self/fd/${fd}`) : '');
  return fs
    .readdirSync('/proc/self/fd')
    .map(target)
    .filter((path) => path.startsWith(log.folder));
}

describe('the audit log', () => {
  const entry = (fields = {}, stageTimestamp = now()) => JSON.stringify({ kind: 'Event', ...fields, stageTimestamp });
  const write = (count, fields) =>
    append(
      'audit.log',
      numbered(count, () => entry(fields)),
    );
  const layout = (folder) => auditLayout(join(folder, 'audit.log'));
  function rotate() {
    const name = `audit-${now().replaceAll(':', '-').replace('Z', '')}.log`;
    fs.renameSync(at('audit.log'), at(name));
    return name;
  }

  beforeEach(async () => {
    log = await shipping(layout);
  });

  test('is followed from before it exists, and each line arrives once through rotations', async () => {
    const shipper = log.start();
    const written = write(5);
    await log.received(5);
    for (let round = 0; round < 3; round++) {
      written.push(...write(5));
      const name = rotate();
      if (round > 0) compress(name);
    }
    written.push(...write(5));
    append('audit-other.log', [entry()]);

    expect(await shipper.flush()).toBe(true);
    expect(log.messages()).toEqual(written);
    expect([said(), openFiles()]).toEqual([[], []]);
  });

  test('a restart goes on in the middle of a file that has been rotated and compressed since', async () => {
    const written = write(3000);
    await log.ship();
    written.push(...write(3000));
    compress(rotate());
    written.push(...write(3));
    await log.ship();
    await log.ship();
    expect(log.messages()).toEqual(written);
  });

  test('a file that is still being compressed is read from its original', async () => {
    const written = write(3000);
    const name = rotate();
    fs.writeFileSync(at(`${name}.gz`), gzipSync(fs.readFileSync(at(name))).subarray(0, 2000));
    await log.ship();
    expect(log.messages()).toEqual(written);
  });

  test("logrotate's copying and truncating loses and repeats nothing", async () => {
    const written = write(2);
    await log.ship();
    written.push(...write(2));
    fs.copyFileSync(at('audit.log'), at('audit.log.1'));
    fs.truncateSync(at('audit.log'));
    written.push(...write(9));
    await log.ship();
    expect(log.messages()).toEqual(written);
  });

  test('a copy beside the live file neither hides nor repeats it', async () => {
    const written = write(2);
    fs.copyFileSync(at('audit.log'), at('audit.log.1'));
    written.push(...write(2));
    await log.ship();
    expect(log.messages()).toEqual(written);
  });

  test('two files are told apart though a client has made their first lines begin alike', async () => {
    const fields = { auditID: 'chosen', requestURI: 'x'.repeat(100_000) };
    const written = write(1, fields);
    rotate();
    written.push(...write(1, fields));
    await log.ship();
    expect(log.messages()).toEqual(written);
  });

  test('half a line waits for its other half', async () => {
    const [first, second] = [...write(1), entry()];
    fs.appendFileSync(at('audit.log'), second.slice(0, 10));
    await log.ship();
    append('audit.log', [second.slice(10)]);
    await log.ship();
    expect(log.messages()).toEqual([first, second]);
  });

  test('a backlog is cut into batches by count, by size and by span', async () => {
    const written = [
      ...append(
        'audit.log',
        [3, 2, 1].map((days) => entry({}, new Date(Date.now() - days * DAY).toISOString())),
      ),
      ...append('audit.log', numbered(25_000, String)),
      ...write(3000, { padding: 'é'.repeat(500) }),
    ];
    await log.ship();
    expect([log.messages(), said()]).toEqual([written, []]);
  });

  test('an event has the time of its entry, in either format, and a batch is in order', async () => {
    const [early, middle, late] = [now(), now(), now()];
    append('audit.log', [
      entry({ requestObject: { stageTimestamp: '2001-01-01T00:00:00Z' } }, late),
      `${early} AUDIT: id="1"`,
      entry({}, middle.replace('Z', '456Z')),
    ]);
    await log.ship();
    expect(log.events().map(({ timestamp }) => timestamp)).toEqual([early, middle, late].map(Date.parse));
  });

  test('lines that CloudWatch finds too old or too new arrive with the time of now, unless they have expired', async () => {
    log = await shipping(layout, { retentionDays: 30 });
    const dated = (ms) => entry({}, new Date(Date.now() + ms).toISOString());
    const [, ...kept] = append('audit.log', [-40 * DAY, -20 * DAY, 0, 3 * HOUR].map(dated));
    await log.ship();
    expect(log.messages()).toEqual(kept);
    for (const { timestamp } of log.events()) expect(Math.abs(timestamp - Date.now())).toBeLessThan(60_000);
  });

  test('a line of several megabytes arrives whole, in parts that split no character', async () => {
    const written = [...write(1, { body: '€'.repeat(1_200_000) }), ...write(1)];
    await log.ship();
    expect(log.messages()).toHaveLength(5);
    expect(log.messages().join('') === written.join('')).toBe(true);
  });

  test('empty lines and bytes that are not UTF-8 hold nothing up', async () => {
    const [first] = write(1);
    append('audit.log', ['', '']);
    fs.appendFileSync(at('audit.log'), Buffer.alloc(500_000, 0xff));
    const [, last] = append('audit.log', ['', entry()]);
    await log.ship();
    expect(log.messages().join('') === first + '\ufffd'.repeat(500_000) + last).toBe(true);
  });

  test('throttling only slows it down', async () => {
    let calls = 0;
    log.logs.fault = () => (++calls % 4 === 0 || calls === 1 ? 'throttled' : undefined);
    const written = write(40, { padding: 'x'.repeat(100_000) });
    await log.ship();
    expect(log.messages()).toEqual(written);
    expect(said()).toContain('kubeseed: cannot send the test log yet: Rate exceeded');
  });

  test('what was refused before a shipper died is sent by the next', async () => {
    const written = write(2);
    await log.ship();
    log.service.isDown = true;
    written.push(...write(2));
    const shipper = log.start();
    await log.triesAgain();
    expect(await shipper.kill()).toBe(false);
    expect(said()).toEqual([expect.stringMatching(/cannot send/), expect.stringMatching(/lines that were not sent/)]);

    log.service.isDown = false;
    await log.ship();
    expect(log.messages()).toEqual(written);
  });

  test('a flush can be given up while the service does not answer', async () => {
    log.service.isSilent = true;
    write(1);
    const shipper = log.start();
    setTimeout(shipper.kill, 500);
    expect(await shipper.flush()).toBe(false);
  });

  test('in an outage it reads one batch ahead, however much is waiting', async () => {
    const bytesRead = () => Number(/rchar: (\d+)/.exec(fs.readFileSync('/proc/thread-self/io', 'utf8'))[1]);
    write(1);
    await log.ship();
    for (let megabyte = 0; megabyte < 100; megabyte++) write(10, { padding: 'x'.repeat(100_000) });
    log.service.isDown = true;
    const before = bytesRead();
    log.start();
    await log.triesAgain();
    // The mock reads each try, in this same thread.
    expect(bytesRead() - before).toBeLessThan(2e6 + log.service.refusals * 1.1e6);
  });

  test('an outage that outlasts the files leaves a record of the gap, and frees their space', async () => {
    log.service.isDown = true;
    const before = write(12, { padding: 'x'.repeat(100_000) });
    const first = rotate();
    const lost = write(4);
    const second = rotate();
    const shipper = log.start();
    await log.triesAgain();
    for (const name of [first, second]) fs.rmSync(at(name));
    const after = write(2);
    await log.triesAgain();
    expect(new Set(openFiles())).toEqual(new Set([`${at(first)} (deleted)`, at('audit.log')]));

    log.service.isDown = false;
    await shipper.flush();
    const bytes = lost.join('\n').length + 1;
    const gap = `kubeseed: LOG GAP: ${at(second)} was deleted before it was read to its end. At least ${bytes} bytes are missing.`;
    expect(log.messages().sort()).toEqual([...before, gap, ...after].sort());
    expect(said()).toContain(gap);
  });

  test('so does a file that came and went while no shipper ran, once', async () => {
    const written = write(1);
    await log.ship();
    write(1);
    fs.rmSync(at(rotate()));
    await log.ship();
    await log.ship();
    expect(log.messages()).toEqual([...written, expect.stringMatching(/LOG GAP: .* Lines may be missing/)]);
  });

  test('a file that was sent whole goes without a word', async () => {
    const written = write(1);
    const name = rotate();
    await log.ship();
    fs.rmSync(at(name));
    written.push(...write(1));
    await log.ship();
    expect(log.messages()).toEqual(written);
  });

  test('a corrupt file is recorded, and the next one is read', async () => {
    write(30_000);
    const name = rotate();
    compress(name);
    const bytes = fs.readFileSync(at(`${name}.gz`));
    fs.writeFileSync(at(`${name}.gz`), bytes.fill(0xff, bytes.length - 5000, bytes.length - 4));
    const [last] = write(1);
    await log.ship();
    expect(log.messages().slice(-2)).toEqual([last, expect.stringMatching(/LOG GAP: .* corrupt/)]);
  });

  test('a cursor that cannot be read or written repeats lines, and loses none', async () => {
    const written = write(2);
    fs.writeFileSync(at('broken'), '{"a');
    await log.start(at('broken')).flush();
    await log.start(at('broken/no-folder')).flush();
    expect(log.messages()).toEqual([...written, ...written]);
    expect(said()).toEqual([expect.stringMatching(/cannot note how much/)]);
  });
});

describe("a static pod's log", () => {
  const run = (number, uid = 'a1') => `kube-system_kube-apiserver-i-1_${uid}/kube-apiserver/${number}.log`;
  const line = (text, tag = 'F', output = 'stderr') => `${now().replace('Z', '123456Z')} ${output} ${tag} ${text}`;
  const print = (name, ...texts) =>
    append(
      name,
      texts.map((text) => line(text)),
    );

  beforeEach(async () => {
    log = await shipping((folder) => podLayout(folder, 'kube-apiserver', 'i-1'));
  });

  test("arrives in order through kubelet's rotation, a restart and a new pod, and no other pod's does", async () => {
    print(run(9), 'one');
    await log.ship();
    print(run(9), 'two');
    fs.renameSync(at(run(9)), at(`${run(9)}.20260102-030405`));
    fs.copyFileSync(at(`${run(9)}.20260102-030405`), at(`${run(9)}.20260102-030405.tmp`));
    compress(`${run(9)}.20260102-030405`);
    print(run(9), 'three', '');
    print(run(10), 'four');
    print(run(0, '0b'), 'five');
    print('default_kube-apiserver-i-1_c/kube-apiserver/0.log', 'an impostor');
    await log.ship();
    expect(log.messages()).toEqual(['one', 'two', 'three', 'four', 'five']);
  });

  test('partial lines are joined, even across a restart, and never with those of the other output', async () => {
    append(run(0), [line('whole'), line('be', 'P'), line('gun ', 'P')]);
    await log.ship();
    append(run(0), [line('and ended'), line('cut', 'P'), line('other', 'F', 'stdout'), line('off')]);
    await log.ship();
    expect(log.messages()).toEqual(['whole', 'begun and ended', 'cut', 'other', 'off']);
  });

  test('the last lines of a container arrive though kubelet deletes its log at once', async () => {
    print(run(0), 'running');
    const shipper = log.start();
    await log.received(1);
    append(run(0), [line('stopping'), line('last wor', 'P')]);
    fs.rmSync(at(run(0)));
    await shipper.flush();
    expect(log.messages()).toEqual(['running', 'stopping', 'last wor']);
  });

  test('a crash loop in an outage keeps only a few deleted logs, and records the others', async () => {
    print(run(0), 'first');
    log.service.isDown = true;
    const shipper = log.start();
    await log.triesAgain(1);
    const runs = numbered(7, (index) => run(index + 1));
    for (const name of runs) print(name, 'crash');
    await log.triesAgain();
    for (const name of runs) fs.rmSync(at(name));
    await log.triesAgain();
    expect(openFiles().filter((path) => path.endsWith('(deleted)'))).toHaveLength(4);

    log.service.isDown = false;
    await shipper.flush();
    const kinds = log.messages().map((message) => /LOG GAP/.exec(message)?.[0] ?? message);
    expect(kinds).toEqual(['first', ...Array(4).fill('crash'), ...Array(3).fill('LOG GAP')]);
  });
});
