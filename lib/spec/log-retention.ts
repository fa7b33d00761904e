import { parseDuration } from './values';

/** The only periods that CloudWatch Logs takes. */
export const RETENTION_DAYS = [
  1, 3, 5, 7, 14, 30, 60, 90, 120, 150, 180, 365, 400, 545, 731, 1096, 1827, 2192, 2557, 2922, 3288, 3653,
];

/** `logging.retention` in days, which are `Infinity` for `forever`. Undefined if CloudWatch would refuse it. */
export function parseRetention(text = '365d'): number | undefined {
  return text === 'forever' ? Infinity : RETENTION_DAYS.find((days) => days * 86_400 === parseDuration(text));
}
