import { parseDuration } from './values';

/** The options that are text in `cluster.yaml`, and a `Duration` in props. */
export const DURATIONS = {
  // CloudFormation waits an hour at most for a rolled node, and some of that goes before it boots.
  bootTimeout: { least: '10s', most: '50m', usual: '15m' },
  // Kubernetes's clients take up to five minutes to notice a renewal.
  certificateLifetime: { least: '10m', most: '3650d', usual: '365d' },
  backupInterval: { least: '5m', most: '30d', usual: '1h' },
  backupRetention: { least: '1h', most: '3650d', usual: '7d' },
};

/** `endpoint.drainTime`. AWS gave OpenShift 129 s as the time that a network load balancer may go on sending. */
export const DRAIN_TIME = { least: '0s', most: '15m', usual: '130s' };

export type DurationName = keyof typeof DURATIONS;

export function mapDurations<T>(valueOf: (name: DurationName) => T): Record<DurationName, T> {
  const names = Object.keys(DURATIONS) as DurationName[];
  return Object.fromEntries(names.map((name) => [name, valueOf(name)])) as Record<DurationName, T>;
}

export function secondsOf(name: DurationName, given = ''): number {
  return parseDuration(given) ?? parseDuration(DURATIONS[name].usual) ?? 0;
}
