import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { mockAccount, READS, zones } from './account';
import { awsAt } from './aws-apis';
import { clusterFile } from './projects';
import { serve } from './server';

const CLI = resolve(JSON.parse(readFileSync('package.json', 'utf8')).bin.kubeseed);

/** Runs the bundled command beside a cluster.yaml, and fails if it does anything to the account but read. */
export async function kubeseed(args, { cluster = {}, files, env, ...account } = {}) {
  const { listener, calls } = mockAccount(account);
  const options = { cwd: dirname(clusterFile(cluster, files)), env: { ...awsAt(await serve(listener)), ...env } };
  const result = await new Promise((done) =>
    execFile(process.execPath, [CLI, 'preflight', ...args], options, (error, stdout, stderr) =>
      done({ status: error?.code ?? 0, stdout, stderr }),
    ),
  );
  expect(calls.filter(({ action }) => !READS.includes(action))).toEqual([]);
  return { ...result, calls };
}

/** Expects one check's results, each as `outcome: message`, and the exit code that goes with them. */
export async function expectResults(check, setting, ...expected) {
  const { status, stdout } = await kubeseed(['--json'], setting);
  const { results } = JSON.parse(stdout);
  const lines = results.filter((one) => one.check === check).map(({ outcome, message }) => `${outcome}: ${message}`);
  expect(lines).toEqual(expected.map((pattern) => expect.stringMatching(pattern)));
  expect(status).toBe(results.some(({ outcome }) => ['refused', 'failed'].includes(outcome)) ? 1 : 0);
}

export function cases(check, rows) {
  describe(check, () => {
    for (const [name, setting, ...expected] of rows) test(name, () => expectResults(check, setting, ...expected));
  });
}

export const workers = (...groups) => ({ workers: groups.map((group, index) => ({ name: `w${index}`, ...group })) });

export const IN_VPC = {
  network: {
    vpcId: 'vpc-1',
    vpcCidr: '10.9.0.0/16',
    subnets: zones('abc').map((zone, n) => ({ id: `subnet-${n}`, zone })),
  },
};
