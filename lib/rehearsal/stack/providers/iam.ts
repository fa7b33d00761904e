import type { PolicyDocument } from '../../aws/policies';
import type { Created } from '../../resource';
import { description, harmless, only, used } from '../vocabulary';
import { generatedName, named } from './names';
import { type Context, type Existing, inPlace, type Providers } from './provider';

interface Role {
  readonly AssumeRolePolicyDocument?: PolicyDocument | string;
  readonly ManagedPolicyArns?: string[];
  readonly Policies?: InlinePolicy[];
  readonly Tags?: { Key: string; Value: string }[];
}

interface InlinePolicy {
  readonly PolicyName: string;
  readonly PolicyDocument: PolicyDocument;
}

interface Policy extends InlinePolicy {
  readonly Roles?: string[];
}

export const POLICY_DOCUMENT = {
  Version: only('2012-10-17'),
  Statement: {
    Sid: description,
    Effect: used,
    Principal: used,
    Action: used,
    NotAction: used,
    Resource: used,
    NotResource: used,
    Condition: used,
  },
};
const INLINE_POLICY = { PolicyName: used, PolicyDocument: POLICY_DOCUMENT };

export const iam: Providers = {
  'AWS::IAM::Role': {
    properties: {
      // The trust policy is enforced only for web identities. The rehearsal hands out every other session without STS.
      AssumeRolePolicyDocument: used,
      ManagedPolicyArns: used,
      Policies: INLINE_POLICY,
      Description: description,
      MaxSessionDuration: harmless('No rehearsal outlasts the shortest session.'),
      Tags: { Key: used, Value: used },
    },
    create(role: Role, context) {
      const created = named('iam', 'role/', 64)(role, context);
      context.begun(created);
      return setRole(created, role, {}, context);
    },
    update: (role: Role, context) => setRole(context.previous, role, context.previous.properties, context),
    delete: (_, { stack, previous }) => stack.rehearsal.iam.deleteRole(previous.ref),
  },

  'AWS::IAM::InstanceProfile': {
    properties: { Roles: used },
    create: named('iam', 'instance-profile/', 128),
    update: inPlace,
  },

  // IAM knows an inline policy by its role and name. Of two resources that share both, deleting either deletes it.
  'AWS::IAM::Policy': {
    properties: { ...INLINE_POLICY, Roles: used },
    create(policy: Policy, context) {
      putInline(policy, context);
      return { ref: generatedName(context, 32) };
    },
    update(policy: Policy, context) {
      const old = context.previous.properties as unknown as Policy;
      putInline(policy, context);
      const Roles = old.PolicyName === policy.PolicyName ? without(old.Roles, policy.Roles) : old.Roles;
      deleteInline({ ...old, Roles }, context);
      return context.previous;
    },
    delete: deleteInline,
  },

  'AWS::IAM::ManagedPolicy': {
    properties: { PolicyDocument: POLICY_DOCUMENT, Roles: used, Path: only('/'), Description: description },
    replacedBy: ['Description', 'Path'],
    create(policy: Policy, context) {
      const ref = String(named('iam', 'policy/', 128)(policy, context).attributes?.Arn);
      const created = { ref, attributes: { PolicyArn: ref } };
      context.begun(created);
      return setManaged(created, policy, {}, context);
    },
    update: (policy: Policy, context) => setManaged(context.previous, policy, context.previous.properties, context),
    delete: (_, { stack, previous }) => stack.rehearsal.iam.deleteManagedPolicy(previous.ref),
  },
};

function without(all: string[] = [], kept: string[] = []): string[] {
  return all.filter((one) => !kept.includes(one));
}

function setRole(created: Created, role: Role, old: Role, { stack }: Context): Created {
  const held = stack.rehearsal.iam.role(created.ref);
  const namesOf = ({ Policies = [] }: Role) => Policies.map(({ PolicyName }) => PolicyName);
  held.tags = role.Tags ?? [];
  const trust = role.AssumeRolePolicyDocument;
  if (trust) held.setTrust(typeof trust === 'string' ? (JSON.parse(trust) as PolicyDocument) : trust);
  for (const arn of without(old.ManagedPolicyArns, role.ManagedPolicyArns)) held.attached.delete(arn);
  for (const arn of role.ManagedPolicyArns ?? []) held.attach(arn);
  for (const { PolicyName, PolicyDocument } of role.Policies ?? []) held.put(PolicyName, PolicyDocument);
  for (const name of without(namesOf(old), namesOf(role))) held.inline.delete(name);
  return created;
}

function putInline({ PolicyName, PolicyDocument, Roles = [] }: Policy, { stack }: Context): void {
  for (const role of Roles) stack.rehearsal.iam.role(role).put(PolicyName, PolicyDocument);
}

function deleteInline({ PolicyName, Roles = [] }: Policy, { stack }: Existing): void {
  for (const role of Roles) stack.rehearsal.iam.role(role).inline.delete(PolicyName);
}

function setManaged(created: Created, policy: Policy, old: Partial<Policy>, { stack }: Context): Created {
  const { iam } = stack.rehearsal;
  iam.putManagedPolicy(created.ref, policy.PolicyDocument);
  for (const role of policy.Roles ?? []) iam.role(role).attach(created.ref);
  for (const role of without(old.Roles, policy.Roles)) iam.role(role).attached.delete(created.ref);
  return created;
}
