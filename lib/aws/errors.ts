/** An error's message, followed by those of its causes. */
export function describe(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  // A failed connection to a host with several addresses has a code, and no message.
  const message = error.message || ((error as NodeJS.ErrnoException).code ?? error.name);
  return error.cause ? `${message}: ${describe(error.cause)}` : message;
}

/** Whether AWS refused a call for want of a right. */
export function isDenial(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  // The answer to a HEAD request has no body, and so no error code.
  const { $metadata } = error as { $metadata?: { httpStatusCode?: number } };
  return /^(AccessDenied|UnauthorizedOperation)/.test(error.name) || $metadata?.httpStatusCode === 403;
}
