/** An error's message, followed by those of its causes. */
export function describe(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  // A failed connection to a host with several addresses has a code, and no message.
  const message = error.message || ((error as NodeJS.ErrnoException).code ?? error.name);
  return error.cause ? `${message}: ${describe(error.cause)}` : message;
}
