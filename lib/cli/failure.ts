/** Ends a command with a message and no stack trace. Without a message, the command has said it all already. */
export class Failure extends Error {
  constructor(
    message = '',
    readonly isWrongCall = false,
  ) {
    super(message);
  }
}
