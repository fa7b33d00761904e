import { basename, dirname } from 'node:path';
import { isMapping, select } from './data';
import type { Findings, Key } from './findings';
import { LocalFiles } from './local-files';
import { loosen } from './loosen';
import { clusterSchema } from './schema';
import { Places } from './yaml/places';

export interface ClusterSource {
  /** The file's options, not yet validated. Undefined if it could not be read. */
  readonly options?: unknown;
  /** `file:line:column` of an option, or of the nearest one above it that is written out. */
  readonly locate: (key: Key) => string;
}

export function readClusterFile(file: string, findings: Findings): ClusterSource {
  const parsed = new LocalFiles(dirname(file), findings).yaml(basename(file), [], 'literal');
  const [document, second] = parsed?.documents ?? [];
  const at = (offset: number) => `${file}:${parsed?.position(offset) ?? '1:1'}`;
  const places = document && new Places(document);
  const locate = (key: Key) => at(places?.offsetOf(key) ?? 0);

  if (second) {
    const message = 'A second YAML document starts here, but a file describes one cluster. Remove the --- line.';
    findings.report('yaml-invalid', [], message, at(second.range?.[0] ?? 0));
  }
  if (parsed && !document)
    findings.report('key-missing', [], `${basename(file)} holds no options. It needs name and kubernetesVersion.`);
  if (!document || second) return { locate };
  const options = loosen(parsed?.values[0], clusterSchema);
  restoreChartValues(options, file, findings);
  return { options, locate };
}

/** No schema says what type a chart's value has, so it gets the one that it would have in Helm's own values.yaml. */
function restoreChartValues(options: unknown, file: string, findings: Findings): void {
  if (select(options, 'addons.charts.*.values').length === 0) return;
  const typed = new LocalFiles(dirname(file), findings).yaml(basename(file), [])?.values[0];
  const sources = select(typed, 'addons.charts').flat();
  for (const [index, chart] of select(options, 'addons.charts.*').entries())
    if (isMapping(chart) && chart.values) chart.values = select(sources[index], 'values')[0];
}
