import { type CfnResource, Lazy, Stack } from 'aws-cdk-lib';
import type { Construct, IConstruct } from 'constructs';
import { concealOptions, visiblePart } from '../plan/concealment';
import type { NodePlan } from '../plan/model';
import { nodeOutlineOf, type Outline, OUTLINE_FORMAT, OUTLINE_KEY, type OutlineEntry } from '../plan/outline';
import type { Mapping } from '../spec/data';
import { mapStrings, placeholdersIn, toWritten } from '../spec/placeholders';
import { sha256 } from '../store/digest';
import { jsonAsset } from './json-asset';
import { UserTokens } from './user-tokens';

export interface OutlineProps {
  /** With the user's CDK tokens in them. */
  readonly options: object;
  readonly plans: readonly NodePlan[];
  /** The custom resource whose metadata names the outline. A change of metadata is no change of its properties. */
  readonly bearer: IConstruct;
  readonly controlPlane?: Construct;
}

/** What is left of a CDK token that no placeholder can stand for. Its number differs from run to run. */
const TOKEN_NUMBER = /(?<=[$#]\{Token\[[^\]]{0,200})\.\d+(?=\]\})/g;

/** Leaves what `kubeseed check`, `explain`, `render` and `diff` need of a construct in the assembly. */
export function addOutline(scope: Construct, { options, plans, bearer, controlPlane }: OutlineProps): void {
  const tokens = new UserTokens();
  const outline: Outline = {
    format: OUTLINE_FORMAT,
    options: concealOptions(tokens.extract(options)) as Mapping,
    nodes: Object.fromEntries(plans.map((plan) => [plan.kind, nodeOutlineOf(plan)])),
  };
  const json = JSON.stringify(mapStrings(outline, toWritten)).replace(TOKEN_NUMBER, '');
  const entry: OutlineEntry = {
    Path: scope.node.path,
    ControlPlane: controlPlane?.node.path,
    Asset: jsonAsset(scope, 'Outline', json).s3ObjectUrl,
    Tokens: Lazy.uncachedString({ produce: () => resolved(Stack.of(scope), tokens, outline.options) }),
  };
  (bearer.node.defaultChild as CfnResource).addMetadata(OUTLINE_KEY, entry);
}

function resolved(stack: Stack, { values }: UserTokens, options: Mapping): string {
  const visible = placeholdersIn(JSON.stringify(mapStrings(options, visiblePart))).map(({ name }) => name);
  const entries = Object.entries(values).map(([name, token]) => {
    const expression: unknown = stack.resolve(token);
    return [name, visible.includes(name) ? expression : sha256(JSON.stringify([expression]))];
  });
  // CloudFormation would resolve a `{{resolve:…}}`, and gives back `?` for what is not ASCII.
  const escape = (char: string) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(Object.fromEntries(entries)).replace(/(?<=\{)\{|[^ -~]/g, escape);
}
