/** The value, which only a fault of ours or of a service could leave undefined. `what` names it in the error. */
export function required<T>(value: T | undefined, what: string): T {
  if (value === undefined) throw new Error(`${what} is missing`);
  return value;
}
