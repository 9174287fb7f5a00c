// V8 keeps the garbage of the last runs, some 60 MB, for as long as nothing more is allocated.
import type { Context } from './context';

const QUIET_MS = 10_000;

/** The inspector's collection, unlike `gc()`, needs no flag and also shrinks the heap. */
async function giveMemoryBack(): Promise<void> {
  const { Session } = await import('node:inspector/promises');
  const session = new Session();
  session.connect();
  await session.post('HeapProfiler.collectGarbage');
  // The inspector must have finished answering.
  setImmediate(() => session.disconnect());
}

export function restWhenQuiet(context: Context): void {
  let timer: NodeJS.Timeout | undefined;
  const rest = (): void => (context.running.size > 0 ? undefined : context.inBackground(giveMemoryBack()));
  context.events.on('results', () => {
    clearTimeout(timer);
    timer = setTimeout(rest, QUIET_MS).unref();
  });
}
