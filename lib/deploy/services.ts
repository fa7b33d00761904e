import type { Readable } from 'node:stream';
import { sha256 } from '../store/digest';
import { keys } from '../store/keys';
import { jsonOnce, type Store } from '../store/store';
import type { Fleet } from '../aws/fleet';

/** What the deploy reads from AWS, outside the store. */
export interface Sources {
  s3Object(uri: string): Promise<Readable>;
  secret(arn: string): Promise<Buffer>;
  parameter(name: string): Promise<string>;
  machineImage(id: string): Promise<{ architecture: string; rootDevice: string }>;
  launchData(launchTemplate: string, version: string): Promise<{ UserData?: string }>;
  /** Those of the zones that offer the instance type. */
  zonesOffering(instanceType: string, zones: readonly string[]): Promise<string[]>;
  /** The `Authorization` header for a private ECR registry. */
  ecrLogin(region: string): Promise<string>;
  /** The only things that it writes outside the store are the issuer's public documents. */
  putDocument(uri: string, document: object): Promise<void>;
  deleteDocument(uri: string): Promise<void>;
  /** Another cluster's store. */
  store(bucket: string): Store;
}

export interface Services {
  readonly fleet: Fleet;
  readonly store: Store;
  /** The name of the store's bucket. */
  readonly bucket: string;
  readonly sources: Sources;
}

/** Looks something up once, and gives the same answer ever after, so that a rollback gets the old bytes. */
export function remember<T>(store: Store, question: string[], ask: () => Promise<T>): Promise<T> {
  return jsonOnce(store, keys.memo(sha256(JSON.stringify(question))), ask);
}
