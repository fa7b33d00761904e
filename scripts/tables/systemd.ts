import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { run } from '../../lib/rehearsal/processes';
import { loaderOf } from '../../lib/rehearsal/tools/image-recipes';
import { guestSystem } from '../../lib/rehearsal/tools/packages';
import { packagePath } from '../../lib/spec/assets';

/** Writes the sections of a unit file, their keys, and the type of each key's value, as the guests' systemd has them. */
export async function writeSystemdTable(): Promise<void> {
  const root = join(await guestSystem(), 'root');
  const [loader = '', option = '', libraries = ''] = loaderOf(root);
  const systemd = [loader, option, `${libraries}:${libraries}/systemd`, join(root, 'usr/lib/systemd/systemd')];

  const dump = await run([...systemd, '--dump-configuration-items']);
  const sections = [...dump.matchAll(/^\[(\w+)\]\n((?:.+\n)*)/gm)].map(([, name = '', items = '']) => {
    const types = [...items.matchAll(/^(\w+)=(.*)$/gm)].map(([, key = '', type = '']) => [key, type] as const);
    return [name, Object.fromEntries(types)] as const;
  });
  const version = Number(/\d+/.exec(await run([...systemd, '--version']))?.[0]);
  const table = { version, sections: Object.fromEntries(sections) };
  writeFileSync(packagePath('assets', 'systemd.json'), `${JSON.stringify(table, null, 1)}\n`);
}
