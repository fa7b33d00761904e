import { closeSync, mkdtempSync, openSync, truncateSync, writeFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { ensureFileSystem, growFileSystem } from '../../lib/agent/file-system';
import { run } from '../../lib/rehearsal/processes';
import { sealedWorkspace } from '../../lib/rehearsal/seal';
import { sha256OfFile } from '../../lib/store/digest';

let device;

function overwrite(offset, bytes) {
  const descriptor = openSync(device, 'r+');
  writeSync(descriptor, bytes, 0, bytes.length, offset);
  closeSync(descriptor);
}

const property = async (name) =>
  (await run(['blkid', '--probe', '--output=value', `--match-tag=${name}`, device])).trim();

beforeEach(() => {
  device = join(mkdtempSync(join(sealedWorkspace(), 'volume-')), 'device');
  writeFileSync(device, '');
  truncateSync(device, 200 << 20);
});

test('a blank volume is formatted, and only once', async () => {
  await ensureFileSystem(device);
  const uuid = await property('UUID');
  await ensureFileSystem(device);
  expect([await property('TYPE'), await property('UUID')]).toEqual(['ext4', uuid]);
});

test('noise, as a new encrypted volume reads, counts as blank', async () => {
  overwrite(0, Buffer.alloc(1 << 20, 0xa5));
  overwrite(32_768 * 4096, Buffer.alloc(4096, 0x5a));
  await ensureFileSystem(device);
  expect(await property('TYPE')).toBe('ext4');
});

test('a file system grows to fill its volume', async () => {
  await ensureFileSystem(device);
  truncateSync(device, 400 << 20);
  await growFileSystem(device);
  expect(await run(['dumpe2fs', '-h', device])).toMatch(/^Block count: +102400$/m);
});

test.each([
  ['another file system', () => run(['mkswap', device]), 'holds swap, not ext4'],
  [
    'our file system with its superblock gone',
    () => ensureFileSystem(device).then(() => overwrite(0, Buffer.alloc(1 << 20))),
    'damaged file system',
  ],
])('a volume with %s is left untouched', async (_, prepare, message) => {
  await prepare();
  const before = await sha256OfFile(device);
  await expect(ensureFileSystem(device)).rejects.toThrow(message);
  expect(await sha256OfFile(device)).toBe(before);
});
