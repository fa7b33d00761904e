/** Lets callers that ask for the same thing at the same time share one piece of work. */
export class Once {
  private readonly started = new Map<string, Promise<unknown>>();

  run<T>(id: string, work: () => Promise<T>): Promise<T> {
    if (!this.started.has(id)) this.started.set(id, work());
    return this.started.get(id) as Promise<T>;
  }
}
