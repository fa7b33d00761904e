import { inline, text } from '../../protocol/content';
import { PATHS } from '../../protocol/conventions';
import { required } from '../../required';
import { keyed } from '../../spec/findings';
import type { Feature } from '../node-builder';
import { environmentLines } from '../service';
import { hasOneOf, isFor } from '../user-files';

/** The user's own systemd units. */
export const units: Feature = (node) => {
  for (const [unit, key] of keyed(node.spec.units, 'units')) {
    if (!isFor(node, unit, key, node.choices) || !hasOneOf(node, unit, key, ['content', 'source'])) continue;

    const path = `${PATHS.units}/${unit.name}`;
    const content = unit.content ?? node.local.text(required(unit.source, "The unit's source"), [...key, 'source']);
    // A source that cannot be read has been reported.
    if (content === undefined) continue;
    node.addFile(path, inline(content), { mode: '0644', key });

    const environment = environmentLines(Object.entries(node.environment));
    if (environment && unit.name.endsWith('.service')) {
      node.addFile(`${path}.d/10-kubeseed-environment.conf`, text(`[Service]\n${environment}`), { mode: '0644', key });
    }
    if (unit.start ?? true) node.start(unit.name);
  }
};
