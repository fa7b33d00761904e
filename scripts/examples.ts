import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';

/** The file that each example is synthesized from, below `examples/`: an app, or a cluster's file. */
export function exampleFiles(): string[] {
  return readdirSync('examples').map((name) => {
    if (name.includes('.')) return name;
    return join(name, existsSync(join('examples', name, 'app.ts')) ? 'app.ts' : 'cluster.yaml');
  });
}
