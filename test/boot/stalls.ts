import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { writeTree } from '../../lib/rehearsal/machine/machine-image';
import { synthesize } from './lab';
import { operator } from './operator';

/** Longer than a test may take, so a test with this deadline passes only if the boot fails at once. */
export const NEVER = '20m';

/** Deploys a cluster that cannot boot. Gives back its failure, which the stack, the console and the store all have. */
export async function failureOf(rehearsal, options, files) {
  await expect(rehearsal.deploy(synthesize(rehearsal, options, files))).rejects.toThrow('Received FAILURE signal');
  const [{ failure }] = (await operator(rehearsal).json('logs')).boots;
  expect(rehearsal.ec2.instances[0].guest.console).toContain(`BOOT FAILED at step ${failure.step}: `);
  return `${failure.step}: ${failure.reason}`;
}

/** An image with an enabled unit that never finishes starting. */
export function imageThatHolds(rehearsal, unit) {
  const layer = join(rehearsal.folder, 'holding');
  const text = `[Unit]\nBefore=${unit}\n[Service]\nType=oneshot\nExecStart=sleep infinity\n`;
  writeTree(layer, { 'etc/systemd/system/slow.service': text });
  mkdirSync(join(layer, `etc/systemd/system/${unit}.wants`));
  symlinkSync('../slow.service', join(layer, `etc/systemd/system/${unit}.wants/slow.service`));
  return rehearsal.ec2.registerImage([layer, ...rehearsal.image]);
}
