import { spawnSync } from 'node:child_process';
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { writeTree } from '../../../lib/rehearsal/machine/machine-image';
import { sealedWorkspace } from '../../../lib/rehearsal/seal';
import { installTools } from '../../../lib/rehearsal/tools';
import { loaderOf } from '../../../lib/rehearsal/tools/image-recipes';
import { UNIT_CASES } from '../../support/unit-cases';

let root;

beforeAll(async () => {
  ({ root } = await installTools());
});

test.each(UNIT_CASES)('the real systemd %s %s: %j %j', (verdict, name, content, dropIns) => {
  const folder = mkdtempSync(join(sealedWorkspace(), 'units-'));
  writeTree(folder, { [name]: content, ...dropIns });

  const [loader, option, libraries] = loaderOf(root);
  const analyze = [option, `${libraries}:${libraries}/systemd`, join(root, 'usr/bin/systemd-analyze')];
  const { stderr } = spawnSync(loader, [...analyze, 'verify', '--man=no', name], {
    encoding: 'utf8',
    env: { SYSTEMD_UNIT_PATH: `${folder}:${root}/usr/lib/systemd/system`, PATH: '/usr/bin' },
  });

  const isRefused = /^(Unit \S+ (has a bad unit file setting|failed to load|is masked)|Failed to load unit)/m.test(
    stderr,
  );
  const outcome = isRefused ? 'refuses' : stderr.includes(folder) ? 'passes over a line of' : 'takes';
  expect({ outcome, log: outcome === verdict ? '' : stderr }).toEqual({ outcome: verdict, log: '' });
});
