import type { RoleMapping } from '../spec/options';

/** Options in which each role object has given way to its ARN, so that they are plain data. */
export function withRoleArns<Options extends { readonly mapRoles?: RoleMapping[] }>(options: Options): Options {
  const mapRoles = options.mapRoles?.map(({ role, ...mapping }) => {
    if (role && mapping.roleArn)
      throw new Error(`The mapping to ${mapping.username} has both role and roleArn. Keep one.`);
    return { ...mapping, roleArn: mapping.roleArn ?? role?.roleArn };
  });
  return { ...options, mapRoles };
}
