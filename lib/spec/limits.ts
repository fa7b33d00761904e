const MiB = 1024 * 1024;

/** Far above real use. They turn a wrong path or a YAML bomb into a quick, clear error. */
export const LIMITS = {
  yamlBytes: 4 * MiB,
  yamlDepth: 64,
  yamlDocuments: 20_000,
  /** What the aliases of one file add to it, counting keys too. */
  aliasValues: 1_000_000,
  aliasBytes: 64 * MiB,
  /** One local file. Larger ones go by `s3Uri`, and are streamed. */
  fileBytes: 16 * MiB,
  /** All local files of a cluster. */
  totalBytes: 64 * MiB,
  /**
   * The total size of a node's repeated uses of the same local files. Text has a lower limit, since it costs far more
   * to check.
   */
  repeatedBytes: 64 * MiB,
  repeatedTextBytes: 4 * MiB,
  /** All text in the props of a construct. */
  propsBytes: 128 * MiB,
  files: 10_000,
  folderDepth: 32,
  /**
   * The worker groups in cluster.yaml. They share one stack, which is limited to 500 resources and a template of 1 MB.
   */
  workerGroups: 60,
};

export interface AwsLimit {
  readonly most: number;
  readonly unit: string;
  /** What to ask for, if an account can have the limit raised. */
  readonly quota?: string;
}

/** Policies are measured without white space. */
export const AWS_LIMITS = {
  tags: { most: 50, unit: 'tags' },
  tagKey: { most: 128, unit: 'characters' },
  tagValue: { most: 256, unit: 'characters' },
  securityGroupRules: { most: 60, unit: 'rules', quota: 'rules per security group' },
  trustPolicySize: { most: 2048, unit: 'characters', quota: "a role's trust policy length" },
  inlinePoliciesSize: { most: 10_240, unit: 'characters of inline policies' },
  managedPolicySize: { most: 6144, unit: 'characters' },
  managedPolicies: { most: 10, unit: 'managed policies', quota: 'managed policies per role' },
  bucketPolicySize: { most: 20_480, unit: 'bytes' },
  userDataSize: { most: 16_384, unit: 'bytes' },
} satisfies Record<string, AwsLimit>;

export function formatBytes(bytes: number): string {
  return `${bytes / MiB} MiB`;
}
