import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import ts from 'typescript';

/** Both are types alone. An add-on's public props name its ControlPlane, and the CLI names each bundle that it loads. */
const ALLOWED =
  /^lib\/constructs\/(helm-chart|manifest|service-account)\.ts > lib\/constructs\/control-plane\.ts$|^lib\/cli\/bundles\.ts > /;

function importsOf(file) {
  return ts
    .preProcessFile(readFileSync(file, 'utf8'))
    .importedFiles.filter(({ fileName }) => fileName.startsWith('.'))
    .map(({ fileName }) => join(dirname(file), fileName.replace(/\.js$/, '')))
    .map((path) => (existsSync(`${path}.ts`) ? `${path}.ts` : join(path, 'index.ts')))
    .filter((path) => !ALLOWED.test(`${file} > ${path}`));
}

test('no module of lib imports itself by way of others, not even for a type', () => {
  const [seen, circles] = [new Set(), []];
  const visit = (file, way) => {
    if (way.includes(file)) circles.push([...way.slice(way.indexOf(file)), file].join(' > '));
    if (seen.has(file)) return;
    seen.add(file);
    for (const next of importsOf(file)) visit(next, [...way, file]);
  };
  for (const name of readdirSync('lib', { recursive: true })) if (name.endsWith('.ts')) visit(join('lib', name), []);
  expect(seen.size).toBeGreaterThan(100);
  expect(circles).toEqual([]);
});
