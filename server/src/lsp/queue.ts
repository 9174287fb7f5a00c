// One job at a time in each workspace, since they share its private mirror.

interface Line {
  /** Of the jobs that run or wait. */
  controllers: Set<AbortController>;
  tail: Promise<unknown>;
}

/** The reason with which a job is aborted when a newer one replaces it. */
export const OVERTAKEN = new DOMException('A newer run replaced this one', 'AbortError');

export class Queue {
  private readonly lines = new Map<string, Line>();

  /** Starts the job when the earlier ones have ended. It is started even if it has been aborted by then. */
  add<T>(workspace: string, job: (signal: AbortSignal) => Promise<T>, cancel?: AbortSignal): Promise<T> {
    const line = this.lines.get(workspace) ?? { controllers: new Set(), tail: Promise.resolve() };
    this.lines.set(workspace, line);
    const controller = new AbortController();
    line.controllers.add(controller);
    cancel?.addEventListener('abort', () => controller.abort());
    if (cancel?.aborted) controller.abort();
    const done = line.tail.then(() => job(controller.signal)).finally(() => line.controllers.delete(controller));
    line.tail = Promise.allSettled([done]);
    return done;
  }

  overtake(workspace: string): void {
    for (const controller of this.lines.get(workspace)?.controllers ?? []) controller.abort(OVERTAKEN);
  }

  /** Resolves when every job has ended. */
  async cancelAll(reason?: typeof OVERTAKEN): Promise<void> {
    const lines = [...this.lines.values()];
    for (const { controllers } of lines) for (const controller of controllers) controller.abort(reason);
    await Promise.all(lines.map((line) => line.tail));
  }
}
