import { App, Stack } from 'aws-cdk-lib';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ControlPlane } from '../../lib';
import { project } from './projects';

export function newStack(props = {}, context = {}) {
  return new Stack(new App({ outdir: project(), context }), 'Test', props);
}

export function controlPlane(props = {}, stack = newStack()) {
  return new ControlPlane(stack, 'Cluster', { name: 'demo', kubernetesVersion: '1.36.3', ...props });
}

/** The stack's resources of one type, by logical ID. */
export function resources(construct, type) {
  const stack = Stack.of(construct);
  const { template } = App.of(stack).synth().getStackArtifact(stack.artifactId);
  return Object.fromEntries(Object.entries(template.Resources).filter(([, { Type }]) => !type || Type === type));
}

export const propertiesOf = (construct, type) =>
  Object.values(resources(construct, type)).map(({ Properties }) => Properties);

/** The statements of all policies on the role whose logical ID has these words in it. */
export function statementsOf(construct, role) {
  const policies = ['AWS::IAM::Policy', 'AWS::IAM::ManagedPolicy']
    .flatMap((type) => propertiesOf(construct, type))
    .filter(({ Roles }) => JSON.stringify(Roles).includes(role));
  return policies.flatMap(({ PolicyDocument }) => PolicyDocument.Statement);
}

export const actionsOf = (statements) => statements.flatMap(({ Action }) => Action);

/** The seed that a construct's first revision is published from. */
export function seedOf(construct) {
  const [{ Seed }] = propertiesOf(construct, 'Custom::KubeseedRevision');
  const hash = /[0-9a-f]{64}/.exec(JSON.stringify(Seed))[0];
  return JSON.parse(readFileSync(join(App.of(construct).outdir, `asset.${hash}.json`), 'utf8'));
}
