import { open } from 'node:fs/promises';
import { CommandError, run } from './node';

const LABEL = 'kubeseed-etcd';
const BLOCK_BYTES = 4096;
/** Where ext4 keeps its first spare superblocks, and where the label lies in one. */
const SPARE_SUPERBLOCKS = [32_768, 98_304, 163_840];
const LABEL_OFFSET = 0x78;
const NOTHING_FOUND = 2;

/** Formats a device only if it is provably blank. Zeros prove nothing: a new encrypted volume reads as noise. */
export async function ensureFileSystem(device: string): Promise<void> {
  // The device is read before blkid runs, because blkid answers for a device that it cannot read just as for a blank
  // one.
  const wasOurs = await hasSpareSuperblock(device);
  const signatures = await run('blkid', '--probe', '--output', 'export', device).catch((error: unknown) => {
    if (error instanceof CommandError && error.exitCode === NOTHING_FOUND) return '';
    throw error;
  });

  if (/^TYPE=ext4$/m.test(signatures)) return;
  if (signatures) {
    const found = /^(?:PT)?TYPE=(.*)$/m.exec(signatures)?.[1] ?? 'something';
    throw new Error(`${device} holds ${found}, not ext4. It is left untouched.`);
  }
  if (wasOurs) {
    throw new Error(
      `${device} holds a damaged file system. Repair it with: e2fsck -b ${SPARE_SUPERBLOCKS[0]} ${device}`,
    );
  }
  await run('mkfs.ext4', '-q', '-b', String(BLOCK_BYTES), '-L', LABEL, device);
}

/** Grows a file system to fill its device. It may be mounted, and nothing happens if it fills the device already. */
export async function growFileSystem(device: string): Promise<void> {
  await run('resize2fs', device);
}

async function hasSpareSuperblock(device: string): Promise<boolean> {
  const handle = await open(device);
  try {
    for (const block of SPARE_SUPERBLOCKS) {
      const { buffer } = await handle.read(
        Buffer.alloc(LABEL.length),
        0,
        LABEL.length,
        block * BLOCK_BYTES + LABEL_OFFSET,
      );
      if (buffer.toString() === LABEL) return true;
    }
    return false;
  } finally {
    await handle.close();
  }
}
