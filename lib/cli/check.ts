import { checkClusterFile } from '../checks';
import { hasErrors } from '../spec/findings';
import { bundle } from './bundles';
import { findingsAsJson, findingsAsText } from './check-report';
import { Failure } from './failure';
import { isFolder } from './load';

export function check(file: string, options: { json?: boolean; cluster?: string }): void {
  const findings = isFolder(file) ? bundle('preview').findingsIn(file, options) : checkClusterFile(file).findings;
  console.log(
    options.json ? JSON.stringify({ findings: findingsAsJson(findings) }, null, 2) : findingsAsText(file, findings),
  );
  if (hasErrors(findings)) throw new Failure();
}
