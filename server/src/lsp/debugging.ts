// Sets a finding's run up for the extension's debugger, and keeps it until the session ends.
import { randomUUID } from 'node:crypto';
import { LSPErrorCodes, ResponseError } from 'vscode-languageserver';
import { gdbSetup } from '../gdb';
import type { Replay } from '../model';
import { prepareReplay } from '../torture';
import { UserError } from '../user-error';
import { type Context, signalOf } from './context';
import { type DebugRun, EndDebugNotification, type FindingRef, PrepareDebugRequest } from './protocol';
import { requestFor } from './run';
import { Snapshot } from './snapshot';

/** The debugger shows the text on the screen, so that is what is built. */
function replayOf(context: Context, { uri, id, trigger }: FindingRef, cancel: AbortSignal): Promise<Replay> {
  const { documents, results, queue } = context;
  const shown = results.findings().find(({ finding: { id: other, location }, result }) => {
    return other === id && result.snapshot.identity(location.file) === documents.identity(uri);
  });
  if (!shown) throw new UserError('This finding is gone. Torture the file again.');
  const { check, snapshot } = shown.result;
  const { workspace } = snapshot;
  const request = requestFor(context, check, new Snapshot(documents, workspace, documents.unsaved(workspace)));
  const { triggers, related } = shown.finding;
  const stack = trigger === undefined ? related.find(({ role }) => role === 'failed')?.stack : triggers[trigger]?.stack;
  const failingAt = stack?.map((frame) => ({ file: frame.file, line: (snapshot.range(frame)?.start.line ?? -1) + 1 }));
  // In a line of its own, so that a save does not cancel it.
  const prepare = (signal: AbortSignal): Promise<Replay> =>
    prepareReplay(request, id, { stopAtFailure: true, failingAt, signal });
  return queue.add(`replay in ${workspace}`, prepare, cancel);
}

/** Returns a function that gives up every run that is still kept. */
export function provideDebugRuns(context: Context): () => Promise<unknown> {
  const replays = new Map<string, Replay>();
  context.connection.onRequest(PrepareDebugRequest, async (finding, cancellation): Promise<DebugRun> => {
    try {
      const replay = await replayOf(context, finding, signalOf(cancellation));
      const token = randomUUID();
      replays.set(token, replay);
      return { ...replay, token, gdbCommands: gdbSetup(replay) };
    } catch (error) {
      throw error instanceof UserError ? new ResponseError(LSPErrorCodes.RequestFailed, error.message) : error;
    }
  });
  context.connection.onNotification(EndDebugNotification, async ({ token }) => {
    const replay = replays.get(token);
    replays.delete(token);
    await replay?.dispose();
  });
  return () => Promise.all([...replays.values()].map((replay) => replay.dispose()));
}
