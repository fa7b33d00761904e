import { GetCallerIdentityCommand, STSClient } from '@aws-sdk/client-sts';
import type { AwsSettings } from '../../aws/fleet';
import { expectProfile } from '../profile';

/** One region of an account. */
export interface Account {
  readonly id: string;
  readonly partition: string;
  readonly region: string;
  /** For SDK clients, which all share one login. */
  readonly settings: AwsSettings;
}

/** This call needs no right, so a login that is missing or stale fails here and not as a denial in every check. */
export async function logIn({ profile, region: given }: AwsSettings): Promise<Account> {
  await expectProfile(profile);
  const client = new STSClient({ profile, region: given });
  const region = await client.config.region();
  const { Arn = '' } = await client.send(new GetCallerIdentityCommand());
  const [, partition, , , id] = Arn.split(':');
  if (!partition || !id) throw new Error('STS did not say whose credentials these are');
  return { id, partition, region, settings: { profile, region, credentials: client.config.credentials } };
}

/** The items of all pages. */
export async function collect<Page, Item>(
  pages: AsyncIterable<Page>,
  itemsOf: (page: Page) => Item[] | undefined,
): Promise<Item[]> {
  const items: Item[] = [];
  for await (const page of pages) items.push(...(itemsOf(page) ?? []));
  return items;
}

/** A handler for `catch` that turns one kind of error into undefined, and throws any other. */
export function absentIf(name: string): (error: unknown) => undefined {
  return (error) => {
    if ((error as Error).name !== name) throw error;
    return undefined;
  };
}
