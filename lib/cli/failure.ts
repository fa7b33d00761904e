/** Ends a command with a message and no stack trace. Without a message, the command has said it all already. */
export class Failure extends Error {
  override readonly name = 'Failure';

  constructor(
    message = '',
    readonly isWrongCall = false,
  ) {
    super(message);
  }
}

/** The error is recognized by its name, since each bundle has its own copy of the class. */
export function isFailure(error: unknown): error is Failure {
  return error instanceof Error && error.name === 'Failure';
}
