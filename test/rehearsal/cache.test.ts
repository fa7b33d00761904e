import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { project } from '../support/projects';

let cached, home;

beforeEach(async () => {
  jest.spyOn(console, 'error').mockImplementation();
  jest.resetModules();
  jest.replaceProperty(process, 'env', { ...process.env, XDG_CACHE_HOME: project() });
  home = join(process.env.XDG_CACHE_HOME, 'cdk-kubeseed');
  ({ cached } = await import('../../lib/rehearsal/tools/cache'));
});

test('a folder that another process has finished meanwhile is kept as it is', async () => {
  const folder = await cached('tool', 1, async (draft) => {
    writeFileSync(join(draft, 'by'), 'us');
    const finished = join(dirname(draft), basename(draft).split('.')[0]);
    mkdirSync(finished);
    writeFileSync(join(finished, 'by'), 'them');
  });
  expect([readdirSync(home), readFileSync(join(folder, 'by'), 'utf8')]).toEqual([[basename(folder)], 'them']);
});

test("a running process's draft is left alone, and a dead one's is removed", async () => {
  const [running, dead] = [process.ppid, 2 ** 30].map((pid) => `tool-0.${pid}.draft`);
  for (const name of [running, dead]) mkdirSync(join(home, name), { recursive: true });
  const folder = await cached('tool', 1, async () => {});
  expect(readdirSync(home).sort()).toEqual([running, basename(folder)].sort());
});
