import { FileSystem } from 'aws-cdk-lib';
import { Asset } from 'aws-cdk-lib/aws-s3-assets';
import type { Construct } from 'constructs';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

export function jsonAsset(scope: Construct, id: string, json: string): Asset {
  const folder = FileSystem.mkdtemp('kubeseed-');
  const path = join(folder, 'asset.json');
  writeFileSync(path, json);
  const asset = new Asset(scope, id, { path });
  // With staging turned off, the assembly points at the file itself.
  if (asset.assetPath !== path) rmSync(folder, { recursive: true });
  return asset;
}
