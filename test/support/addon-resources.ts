import { handle } from '../../lib/deploy/resources';
import { seedOf } from '../../lib/plan/addons/seed';
import { writeSeed } from '../../lib/protocol/written-seed';

/** Sends the real handler what CloudFormation sends for one add-on's resource. */
export class AddonResource {
  /** Its physical ID, and those that an update has replaced. */
  id;
  replaced = [];

  constructor(aws, name, properties = {}) {
    Object.assign(this, { aws, name, properties });
  }

  /** A creation or an update. What it replaces stays until `cleanUp`. */
  async put(...objects) {
    const Seed = `s3://assets/${this.aws.outside.size}`;
    this.aws.outside.set(Seed, writeSeed(seedOf({ name: this.name, objects, ...this.addon })));
    const id = await this.send(this.id ? 'Update' : 'Create', this.id, { Seed });
    this.replaced = [...this.replaced, this.id].filter((one) => one && one !== id);
    this.id = id;
  }

  async cleanUp() {
    for (const id of this.replaced.splice(0)) await this.send('Delete', id);
  }

  async deploy(...objects) {
    await this.put(...objects);
    await this.cleanUp();
  }

  delete(id = this.id) {
    return this.send('Delete', id);
  }

  async send(RequestType, PhysicalResourceId, more) {
    const defaults = { Name: this.name, Values: {}, PatienceSeconds: '120', GoesWithCluster: 'false' };
    const ResourceProperties = { ...defaults, ...this.properties, ...more };
    const request = { RequestType, ResourceType: 'Custom::KubeseedAddon', StackId: 'stack', PhysicalResourceId };
    return (await handle({ ...request, LogicalResourceId: this.name, ResourceProperties }, this.aws))
      .PhysicalResourceId;
  }
}
