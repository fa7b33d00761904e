import { readFileSync } from 'node:fs';
import { Readable } from 'node:stream';
import { setImmediate as turn } from 'node:timers/promises';

/** A store in memory. Every call yields first, so that callers which run at once really do interleave. */
export class MemoryStore {
  objects = new Map();

  async get(key) {
    await turn();
    return this.objects.get(key);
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

  async delete(key) {
    this.objects.delete(key);
  }
}

/** What the handler needs of AWS. `outside` holds objects, secrets and parameters by their URI, ARN or name. */
export function services(fleet = {}) {
  const outside = new Map();
  const sources = {
    s3Object: async (uri) => Readable.from([Buffer.from(outside.get(uri))]),
    secret: async (arn) => Buffer.from(outside.get(arn)),
    parameter: async (name) => outside.get(name),
    machineImage: async (id) => ({ architecture: id.endsWith('arm') ? 'arm64' : 'amd64', rootDevice: '/dev/sda1' }),
  };
  return {
    store: new MemoryStore(),
    sources,
    outside,
    fleet: { stackStatus: async () => 'UPDATE_IN_PROGRESS', ...fleet },
  };
}
