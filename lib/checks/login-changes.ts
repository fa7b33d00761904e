/** Which changes leave running pods and workers able to log in. */
import { splitList } from '../plan/flags';
import { selectStrings } from '../spec/data';
import type { WorkerJoin } from '../spec/options';

/**
 * Refuses a change that would make running pods' tokens invalid. It compares two manifests of the API server, since
 * their flags are the sum of options, defaults and the user's own flags.
 */
export function issuerRefusals(before: unknown, after: unknown): string[] {
  const [old, next] = [tokenSettingsOf(before), tokenSettingsOf(after)];
  if (!old.signer) return [];

  const steps = `Keep ${old.signer} in serviceAccounts.extraIssuers. Drop it in a later deploy, once its tokens have expired.`;
  if (!next.issuers.includes(old.signer)) {
    return [
      `The issuer of service-account tokens, whose default follows network.clusterDomain, changes to ${next.signer}, so pods would be refused with the tokens that they hold. ${steps}`,
    ];
  }
  // A pod's token names all the audiences that were set when it was issued, and stays valid if one of them is left.
  if (!old.audiences.some((audience) => next.audiences.includes(audience)))
    return [
      `--api-audiences keeps none of the audiences of the tokens that pods hold, so they would be refused. ${steps}`,
    ];
  return [];
}

/** Warns of a change of the issuer that a deploy accepts, though it can cost some requests. */
export function issuerCautions(before: unknown, after: unknown): string[] {
  const [old, next] = [tokenSettingsOf(before), tokenSettingsOf(after)];
  const cautions = [...new Set([...old.issuers, ...old.audiences])]
    .filter((name) => name !== old.signer && !next.issuers.includes(name) && !next.audiences.includes(name))
    .map((name) => `Tokens that depend on ${name} will be refused. Wait until they have expired.`);
  if (next.signer && !old.issuers.includes(next.signer)) {
    cautions.push(
      `A master that has not rolled yet, or is rolled back, refuses the tokens of ${next.signer}. To avoid that, deploy it in serviceAccounts.extraIssuers first.`,
    );
  }
  return cautions;
}

function tokenSettingsOf(manifest: unknown) {
  const args = selectStrings(manifest, 'spec.containers.*.args.*');
  const valuesOf = (flag: string) => args.flatMap((arg) => (arg.startsWith(flag) ? arg.slice(flag.length) : []));
  const issuers = valuesOf('--service-account-issuer=');
  return { signer: issuers.at(0), issuers, audiences: valuesOf('--api-audiences=').flatMap(splitList) };
}

/** Workers are deployed after the masters, so the masters have to go on admitting the ones that run until then. */
export function workerJoinRefusals(inUse: readonly WorkerJoin[], admitted: readonly WorkerJoin[]): string[] {
  return [...new Set(inUse)]
    .filter((join) => !admitted.includes(join))
    .map(
      (join) =>
        `The workers join by ${join}, which the masters would no longer admit. Deploy the masters and all workers with the new authentication.workerJoin and with previousWorkerJoin: ${join}. Then drop previousWorkerJoin. A webhook implies token, and cannot stand beside iam: add it in the second deploy, or remove it in the first.`,
    );
}
