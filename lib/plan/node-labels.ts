import { isLabelValue, isQualifiedName } from '../spec/kubernetes-names';
import { isDeployTime } from '../spec/placeholders';

/** The items of kubelet's `--node-labels`. What is malformed has been reported with its option, and is left out. */
export function labelItems(labels: Record<string, string> = {}): string[] {
  return Object.entries(labels)
    .filter(([name, value]) => isDeployTime(name + value) || (isQualifiedName(name) && isLabelValue(value)))
    .map(([name, value]) => `${name}=${value}`);
}
