import { AutoScaling } from '../../lib/rehearsal/aws/auto-scaling';
import { Iam } from '../../lib/rehearsal/aws/iam';
import { Signals } from '../../lib/rehearsal/aws/signals';
import { Rehearsal } from '../../lib/rehearsal/rehearsal';
import { Functions } from '../../lib/rehearsal/stack/functions';
import { project } from '../support/projects';

/** A rehearsal with only the parts that need no namespaces: CloudFormation, IAM and Lambda. */
export function account() {
  const iam = new Iam();
  return Object.assign(Object.create(Rehearsal.prototype), {
    iam,
    network: { enforce: async () => undefined },
    stacks: new Map(),
    signals: new Signals(iam),
    autoScaling: new AutoScaling(iam),
    functions: new Functions(iam, project()),
  });
}
