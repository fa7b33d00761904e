import { readFileSync, writeFileSync } from 'node:fs';
import { Readable } from 'node:stream';
import { setImmediate as turn } from 'node:timers/promises';

/** A store in memory. Every call yields first, so that callers which run at once really do interleave. */
export class MemoryStore {
  objects = new Map();

  async get(key) {
    await turn();
    return this.objects.get(key);
  }

  async getStart(key, bytes) {
    return (await this.get(key))?.subarray(0, bytes);
  }

  async has(key) {
    return (await this.get(key)) !== undefined;
  }

  async put(key, body) {
    await turn();
    this.objects.set(key, body);
  }

  async create(key, body) {
    await turn();
    return !this.objects.has(key) && Boolean(this.objects.set(key, body));
  }

  upload(key, file) {
    return this.put(key, readFileSync(file));
  }

  async list(prefix) {
    await turn();
    return [...this.objects.keys()].filter((key) => key.startsWith(prefix)).sort();
  }

  async folders(prefix) {
    const names = (await this.list(prefix)).flatMap((key) => /^[^/]*\//.exec(key.slice(prefix.length)) ?? []);
    return [...new Set(names)].map((name) => prefix + name);
  }

  async update(key, change) {
    const found = await this.get(key);
    const body = found && (await change(found));
    return Boolean(body) && this.objects.get(key) === found && Boolean(this.objects.set(key, body));
  }

  async download(key, file) {
    writeFileSync(file, await this.get(key));
  }

  async delete(key) {
    this.objects.delete(key);
  }
}

/**
 * What the handler needs of AWS. `outside` holds objects, secrets, parameters and stores by their URI, ARN or name,
 * and the zones of an instance type that is not offered in all.
 */
export function services(fleet = {}) {
  const outside = new Map();
  const sources = {
    s3Object: async (uri) => Readable.from([Buffer.from(outside.get(uri))]),
    secret: async (arn) => Buffer.from(outside.get(arn)),
    parameter: async (name) => outside.get(name),
    store: (bucket) => outside.get(bucket),
    zonesOffering: async (type, zones) => zones.filter((zone) => outside.get(type)?.includes(zone) ?? true),
    machineImage: async (id) => ({ architecture: id.endsWith('arm') ? 'arm64' : 'amd64', rootDevice: '/dev/sda1' }),
  };
  return {
    store: new MemoryStore(),
    sources,
    outside,
    fleet: { stackStatus: async () => 'UPDATE_IN_PROGRESS', ...fleet },
  };
}
