/** The seeder's own text, between the lines that `assets/boothook.sh` puts around it. */
const SEEDER = /(?<=seeder\.new\n)[\w+/=\n]+?\nKUBESEED\n/;

/** What of the user data makes a machine. A new seeder is no reason to replace an instance. */
export function withoutSeeder(userData: string): string {
  return userData.replace(SEEDER, '');
}
