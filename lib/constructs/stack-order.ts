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

export function topOf(stack: Stack): Stack {
  return stack.nestedStackParent ? topOf(stack.nestedStackParent) : stack;
}

/** It resolves every template on the way, so it is for when the app is complete. */
export function needs(stack: Stack, other: Stack): boolean {
  const reached = new Set([stack]);
  for (const one of reached) for (const next of neededBy(one)) reached.add(next);
  return reached.has(other);
}

function neededBy(stack: Stack): Stack[] {
  const resolver = new ReferenceFinder(new StringConcat());
  const constructs = stack.node.findAll();
  for (const element of constructs.filter((one) => CfnElement.isCfnElement(one))) {
    // The CDK has no public way to the template of one element.
    const template: unknown = (element as unknown as { _toCloudFormation(): unknown })._toCloudFormation();
    Tokenization.resolve(template, { scope: element, resolver, preparing: true });
  }
  const named = constructs.flatMap(({ node }) => node.dependencies.flatMap((one) => Stack.of(one)));
  return [...stack.dependencies, ...named, ...resolver.stacks].map(topOf);
}

class ReferenceFinder extends DefaultTokenResolver {
  readonly stacks = new Set<Stack>();

  override resolveToken(token: IResolvable, context: IResolveContext, postProcessor: IPostProcessor): unknown {
    if (Reference.isReference(token)) this.stacks.add(Stack.of(token.target));
    return super.resolveToken(token, context, postProcessor);
  }
}
