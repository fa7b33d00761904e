import { GetParameterCommand, SSMClient } from '@aws-sdk/client-ssm';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { absentIf, type Account } from './account';
import { passed, refused, type Verdict } from './verdict';

/** What the CDK's default synthesizer asks for. */
const OLDEST_VERSION = 6;
const DEFAULT_QUALIFIER = 'hnb659fds';

/** Reads the parameter that every template's own rule reads. */
export async function checkBootstrap({ id, region, settings }: Account, file: string): Promise<Verdict> {
  const qualifier = qualifierFor(file);
  const Name = `/cdk-bootstrap/${qualifier}/version`;
  const answer = await new SSMClient(settings)
    .send(new GetParameterCommand({ Name }))
    .catch(absentIf('ParameterNotFound'));
  const version = answer?.Parameter?.Value;

  const flag = qualifier === DEFAULT_QUALIFIER ? '' : ` --qualifier ${qualifier}`;
  const wayOut = `Run npx cdk bootstrap aws://${id}/${region}${flag}`;
  if (version === undefined) return refused(`The CDK is not bootstrapped: there is no parameter ${Name}. ${wayOut}`);
  if (Number(version) >= OLDEST_VERSION) return passed(`The CDK's bootstrap has version ${version}.`);
  return refused(`The CDK's bootstrap has version ${version}, and the stacks need ${OLDEST_VERSION}. ${wayOut}`);
}

/** From the cdk.json beside the cluster file, or else the working directory's. */
function qualifierFor(file: string): string {
  const path = [join(dirname(file), 'cdk.json'), 'cdk.json'].find((one) => existsSync(one));
  if (!path) return DEFAULT_QUALIFIER;
  try {
    const { context } = JSON.parse(readFileSync(path, 'utf8')) as { context?: Partial<Record<string, string>> };
    return context?.['@aws-cdk/core:bootstrapQualifier'] ?? DEFAULT_QUALIFIER;
  } catch (cause) {
    throw new Error(`Cannot read ${path}`, { cause });
  }
}
