/** What each type of resource does. A type, a property or an update that is not here is an error. */
import type { Definition, Template } from '../assembly';
import { harmless, knownPart, only, used, type Vocabulary } from '../vocabulary';
import { autoScaling } from './auto-scaling';
import { cloudFormation } from './cloudformation';
import { customResource } from './custom-resource';
import { dns } from './dns';
import { ec2 } from './ec2';
import { iam } from './iam';
import { issuer } from './issuer';
import { lambda } from './lambda';
import { loadBalancing } from './load-balancing';
import { monitoring } from './monitoring';
import type { Provider, Providers } from './provider';
import { storage } from './storage';
import { vpc } from './vpc';

const PROVIDERS: Providers = {
  ...autoScaling,
  ...cloudFormation,
  ...dns,
  ...ec2,
  ...iam,
  ...issuer,
  ...lambda,
  ...loadBalancing,
  ...monitoring,
  ...storage,
  ...vpc,
};

const ATTRIBUTES: Vocabulary = {
  Type: used,
  DependsOn: used,
  DeletionPolicy: only('Delete', 'Retain', 'RetainExceptOnCreate'),
  UpdateReplacePolicy: only('Delete', 'Retain'),
  Metadata: harmless('CloudFormation only keeps it, and no node runs cfn-init.'),
};

export function providerOf(type: string): Provider {
  const provider = type.startsWith('Custom::') ? customResource : PROVIDERS[type];
  if (!provider) throw new Error(`The rehearsal does not know the resource type ${type}`);
  return provider;
}

/** A definition without what the rehearsal neither uses nor lists as harmless. Each such path is reported. */
export function knownDefinition(definition: Definition, report: (path: string) => void): Definition {
  const { properties, attributes } = providerOf(definition.Type);
  const vocabulary = { ...ATTRIBUTES, ...attributes, Properties: properties === 'any' ? used : properties };
  return knownPart(definition, vocabulary, report) as Definition;
}

export function refuseUnknown({ Resources }: Template): void {
  const unknown = new Set<string>();
  for (const [id, definition] of Object.entries(Resources))
    knownDefinition(definition, (path) => unknown.add(`${id} (${definition.Type}) ${path}`));
  if (unknown.size === 0) return;

  const wayOut = 'Have its provider in lib/rehearsal/stack/providers use it, or list it there as harmless.';
  throw new Error(['The rehearsal does not know:', ...[...unknown].map((one) => `  ${one}`), wayOut].join('\n'));
}
