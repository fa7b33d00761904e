/** The seeder's own text, between the lines that `assets/boothook.sh` puts around it. */
const SEEDER = /(?<=seeder\.new\n)[\w+/=\n]+?\nKUBESEED\n/;

/**
 * The user data without the seeder's text, for comparing two launch templates. A new seeder is no reason to replace an
 * instance.
 */
export function withoutSeeder(userData: string): string {
  return userData.replace(SEEDER, '');
}
