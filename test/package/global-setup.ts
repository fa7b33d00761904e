/** Copies the working tree into a new repository, and builds its tarball there, once for all the package tests. */
import { cpSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { run } from '../../lib/rehearsal/processes';

export default async function setUp() {
  const cwd = mkdtempSync(join(tmpdir(), 'kubeseed-package-'));
  process.on('exit', () => rmSync(cwd, { recursive: true, force: true }));
  for (const name of readdirSync('.').filter((one) => !/^(\.git|\.jsii|node_modules|dist|cdk\.out)$/.test(one)))
    cpSync(name, join(cwd, name), { recursive: true });
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.com'];
  for (const args of [['init'], ['add', '.'], [...identity, 'commit', '--message=All']])
    await run(['git', ...args], { cwd });

  // npm bundles no dependency that it reaches through a link.
  await run(['npm', 'ci', '--include=dev', '--ignore-scripts', '--prefer-offline', '--no-audit'], { cwd });
  const packed = await run(['npm', 'pack'], { cwd });
  process.env.CHECKOUT = cwd;
  process.env.TARBALL = join(cwd, packed.trim().split('\n').at(-1));
}
