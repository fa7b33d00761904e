/** Tells what an account would refuse of a cluster. It only reads. */
import { isDenial } from '../../aws/errors';
import type { ClusterSpec } from '../../spec/cluster-spec';
import { awsFailure } from '../aws-failure';
import { Failure } from '../failure';
import { printable, table } from '../table';
import { type Account, logIn } from './account';
import { checkBootstrap } from './bootstrap';
import { checkEbsKeys } from './ebs-key';
import { checkElasticIps } from './elastic-ips';
import { checkInstanceTypes } from './instance-types';
import { checkVcpus } from './vcpus';
import { failed, notChecked, type Outcome, type Verdict } from './verdict';
import { checkZones } from './zones';

export interface PreflightOptions {
  readonly profile?: string;
  readonly region?: string;
  readonly json?: boolean;
}

interface Result extends Verdict {
  readonly check: string;
}

export async function preflight(file: string, spec: ClusterSpec, { json, ...login }: PreflightOptions): Promise<void> {
  const account = await logIn(login).catch((error: unknown) => {
    throw awsFailure(error);
  });
  const results = await runChecks(account, spec, file);
  const count = (...outcomes: Outcome[]) => results.filter(({ outcome }) => outcomes.includes(outcome)).length;
  const [refusals, open] = [count('refused'), count('not-checked', 'failed')];

  if (json) {
    console.log(JSON.stringify({ account: account.id, region: account.region, results }, null, 2));
  } else {
    const place = `The account ${account.id} in ${account.region}`;
    const summary = refusals > 0 ? `${place} would refuse ${file}.` : `${place} refuses nothing that was checked.`;
    const caveat = open > 0 ? ` ${open} of ${results.length} checks could not be made.` : '';
    const rows = results.map(({ outcome, check, message }) => [outcome, check, message]);
    console.log(printable(`${table(rows)}\n\n${summary}${caveat}`));
  }
  if (count('refused', 'failed') > 0) throw new Failure();
}

async function runChecks(account: Account, spec: ClusterSpec, file: string): Promise<Result[]> {
  const zones = checkZones(account, spec);
  const checks: Record<string, Promise<Verdict | Verdict[]>> = {
    bootstrap: checkBootstrap(account, file),
    zones: zones.then(({ verdict }) => verdict),
    'instance-types': zones.then(({ names }) => checkInstanceTypes(account, spec, names)),
    vcpus: checkVcpus(account, spec),
    'elastic-ips': checkElasticIps(account, spec),
    'ebs-key': checkEbsKeys(account, spec),
  };
  const results = Object.entries(checks).map(async ([check, verdicts]) =>
    [await verdicts.catch(unanswered)].flat().map((verdict) => ({ check, ...verdict })),
  );
  return (await Promise.all(results)).flat();
}

function unanswered(error: unknown): Verdict {
  const { message } = awsFailure(error);
  return isDenial(error) ? notChecked(message) : failed(message);
}
