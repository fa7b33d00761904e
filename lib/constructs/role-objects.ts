import type { RoleMapping } from '../spec/options';

/** Options in which each role object has given way to its ARN, so that they are plain data. `at` is their place. */
export function withRoleArns<Options extends { readonly mapRoles?: RoleMapping[] }>(
  options: Options,
  at: string,
): Options {
  const mapRoles = options.mapRoles?.map(({ role, ...mapping }, index) => {
    if (role && mapping.roleArn)
      throw new Error(
        `${at}.mapRoles[${index}]: The mapping to ${mapping.username} has both role and roleArn. Keep one.`,
      );
    return { ...mapping, roleArn: mapping.roleArn ?? role?.roleArn };
  });
  return { ...options, mapRoles };
}
