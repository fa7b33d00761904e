export interface ImageReference {
  readonly registry: string;
  readonly repository: string;
  /** The digest if there is one, else the tag. */
  readonly version: string;
  /** The full name, as containerd looks it up. */
  readonly name: string;
}

const REFERENCE = /^(?:([\w.-]+(?::\d+)?)\/)?([a-z0-9][a-z0-9._/-]*)(?::(\w[\w.-]*))?(?:@(sha256:[0-9a-f]{64}))?$/;

export function parseImage(reference: string): ImageReference | undefined {
  const [, first, rest, tag = 'latest', digest] = REFERENCE.exec(reference) ?? [];
  if (!rest) return undefined;

  const hasHost = first !== undefined && (/[.:]/.test(first) || first === 'localhost');
  const registry = hasHost ? first : 'docker.io';
  const path = hasHost || !first ? rest : `${first}/${rest}`;
  const repository = registry === 'docker.io' && !path.includes('/') ? `library/${path}` : path;
  const name = `${registry}/${repository}${digest ? `@${digest}` : `:${tag}`}`;
  return { registry, repository, version: digest ?? tag, name };
}

const ECR_HOST =
  /^(\d{12})\.dkr[.-]ecr(?:-fips)?\.([a-z0-9-]+)\.(?:amazonaws\.com(?:\.cn)?|on\.aws|on\.amazonwebservices\.com\.cn)$/;

/** The account and region of a private ECR registry. */
export function parseEcrRegistry(registry: string): { account: string; region: string } | undefined {
  const [, account, region] = ECR_HOST.exec(registry) ?? [];
  return account && region ? { account, region } : undefined;
}
