import { AutoScaling } from '../../lib/rehearsal/aws/auto-scaling';
import { Ec2 } from '../../lib/rehearsal/aws/ec2';
import { Iam } from '../../lib/rehearsal/aws/iam';
import { LaunchTemplates } from '../../lib/rehearsal/aws/launch-templates';
import { Signals } from '../../lib/rehearsal/aws/signals';
import { Harshness } from '../../lib/rehearsal/harshness';
import { Rehearsal } from '../../lib/rehearsal/rehearsal';
import { Functions } from '../../lib/rehearsal/stack/functions';
import { project } from '../support/projects';

/** A rehearsal with only the parts that need no namespaces. A test that launches instances has to mock `Guest`. */
export function account() {
  const rehearsal = Object.create(Rehearsal.prototype);
  const [iam, harshness, folder] = [new Iam(), new Harshness(), project()];
  const network = { enforce: async () => undefined };
  const launchTemplates = new LaunchTemplates(iam, rehearsal);
  return Object.assign(rehearsal, {
    iam,
    harshness,
    network,
    launchTemplates,
    stacks: new Map(),
    signals: new Signals(iam),
    ec2: new Ec2(iam, network, folder, harshness),
    autoScaling: new AutoScaling(iam, launchTemplates),
    functions: new Functions(iam, folder, harshness),
  });
}
