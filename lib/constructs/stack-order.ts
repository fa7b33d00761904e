/** Which stack has to be deployed before which, found out before the CDK has turned references into dependencies. */
import {
  CfnElement,
  DefaultTokenResolver,
  type IResolvable,
  type IResolveContext,
  type IPostProcessor,
  Reference,
  Stack,
  StringConcat,
  Tokenization,
} from 'aws-cdk-lib';
import type { IConstruct } from 'constructs';

export function topOf(stack: Stack): Stack {
  return stack.nestedStackParent ? topOf(stack.nestedStackParent) : stack;
}

/**
 * Whether a stack needs another to be deployed first. It resolves every template on the way, so call it only once the
 * app is complete.
 */
export function needs(stack: Stack, other: Stack): boolean {
  const reached = new Set([stack]);
  for (const one of reached) for (const next of neededBy(one)) reached.add(next);
  return reached.has(other);
}

function neededBy(stack: Stack): Stack[] {
  const constructs = stack.node.findAll();
  // The CDK has no public way to the template of one element.
  const referred = constructs
    .filter((one) => CfnElement.isCfnElement(one))
    .flatMap((element) =>
      stacksIn(element, () => (element as unknown as { _toCloudFormation(): unknown })._toCloudFormation()),
    );
  const named = constructs.flatMap(({ node }) => node.dependencies.map((one) => Stack.of(one)));
  return [...stack.dependencies, ...named, ...referred].map(topOf);
}

/** The stacks that a value refers to. */
export function stacksIn(scope: IConstruct, value: () => unknown): Stack[] {
  const resolver = new ReferenceFinder(new StringConcat());
  try {
    Tokenization.resolve(value(), { scope, resolver, preparing: true });
  } catch {
    // What cannot be resolved is for synth to report. The references up to there still count.
  }
  return [...resolver.stacks];
}

class ReferenceFinder extends DefaultTokenResolver {
  readonly stacks = new Set<Stack>();

  override resolveToken(token: IResolvable, context: IResolveContext, postProcessor: IPostProcessor): unknown {
    if (Reference.isReference(token)) this.stacks.add(Stack.of(token.target));
    return super.resolveToken(token, context, postProcessor);
  }
}
