// Checks on save: quiet, brief, and always given up for a newer one.
import fs from 'node:fs';
import path from 'node:path';
import { isHeader } from '../build/files';
import { CONFIG_FILE } from '../config/config';
import type { TortureRequest } from '../model';
import type { Context } from './context';
import { isCSource, realPath } from './paths';
import type { Watch } from './protocol';
import { failed, sameCheck } from './results';
import { runCheck } from './run';
import { listedTargets } from './targets';

type LineRanges = NonNullable<TortureRequest['first']>;

/** The calls whose failure showed a bug last time, and the functions that have been edited since. */
export async function linesToTryFirst({ results, documents }: Context, workspace: string): Promise<LineRanges> {
  const earlier = results.all.filter(({ snapshot, report }) => snapshot.workspace === workspace && report);
  const first: LineRanges = earlier.flatMap(({ findings, snapshot }) =>
    findings.flatMap(({ triggers }) =>
      triggers.flatMap(({ stack: [call] }) => {
        const range = call && snapshot.range(call);
        return range ? [{ file: call.file, fromLine: range.start.line + 1, toLine: range.end.line + 1 }] : [];
      }),
    ),
  );
  for (const file of documents.openIn(workspace).filter(isCSource)) {
    const edits = earlier.flatMap(({ snapshot }) => snapshot.edits(file)?.editedLines ?? []);
    if (edits.length === 0) continue;
    for (const { fromLine, toLine } of (await documents.source({ workspace, file })?.functions()) ?? []) {
      if (edits.some((edit) => edit.fromLine <= toLine && fromLine <= edit.toLine))
        first.push({ file, fromLine, toLine });
    }
  }
  return first;
}

async function recheck(context: Context, watch: Watch, signal: AbortSignal): Promise<void> {
  const { watches, results, documents } = context;
  const { workspace, file } = documents.place(watch.check.uri);
  if (!fs.existsSync(path.join(workspace, file))) return watches.remove((other) => other === watch);
  const first = await linesToTryFirst(context, workspace);
  const result = await runCheck(context, watch.check, { signal, onSave: true, first });
  const choices = result.report?.error?.choices;
  if (!choices) {
    if (result.report) watches.due.delete(watch);
    return watches.learn(watch, result);
  }
  // The file has become part of a second program.
  const program = choices.find((name) => watch.programs?.includes(name));
  if (watch.check.program === undefined && program !== undefined) {
    watch.check = { ...watch.check, program };
  } else {
    watches.remove((other) => other === watch);
    results.remove(({ check }) => sameCheck(check, watch.check));
    context.events.emit('results');
  }
}

/** Runs what saves have called for, when the runs before it have ended. */
export function checkDue(context: Context, workspace: string): Promise<void> {
  const { watches, queue } = context;
  return queue.add(workspace, async (signal) => {
    const next = (): Watch | undefined => watches.in(workspace).find((watch) => watches.due.has(watch));
    for (let watch = next(); watch && !signal.aborted; watch = next()) await recheck(context, watch, signal);
  });
}

async function watchListedTargets({ watches, documents, results }: Context, workspace: string): Promise<void> {
  const uri = documents.uri({ workspace, file: CONFIG_FILE });
  const targets = await listedTargets(workspace);
  if (!targets) return;
  const isDropped = ({ check }: { check: Watch['check'] }): boolean =>
    check.uri === uri && check.program !== undefined && !targets.includes(check.program);
  watches.remove(isDropped);
  results.remove(isDropped);
  for (const program of targets) {
    if (!watches.in(workspace).some((watch) => watch.programs?.includes(program))) watches.add({ uri, program });
  }
}

async function saved(context: Context, uri: string): Promise<void> {
  const { documents, watches, queue, results } = context;
  const { workspace, file } = documents.place(uri);
  await watchListedTargets(context, workspace);
  const identity = documents.identity(uri);
  const isSaved = (other: string): boolean => other === file || realPath(path.join(workspace, other)) === identity;
  // A build that failed may be mended in any file, and a build file may change any program.
  const isBroken = results.all.some((result) => result.snapshot.workspace === workspace && failed(result));
  // Which headers a function needs is not known.
  const usesIt = ({ files, programs }: Watch): boolean =>
    !files || files.some(isSaved) || (!programs && isHeader(file));
  const affected = watches.in(workspace).filter((watch) => isBroken || !isCSource(file) || usesIt(watch));
  if (affected.length === 0 || !context.settings.runOnSave) return;
  for (const watch of affected) watches.due.add(watch);
  queue.overtake(workspace);
  await checkDue(context, workspace);
}

export function checkOnSave(context: Context): void {
  const { documents, events, results, watches, queue } = context;
  documents.open.onDidSave(({ document: { uri } }) => {
    if (context.settings.runOnSave && documents.identity(uri)) context.inBackground(saved(context, uri));
  });
  events.on('settings', () => {
    if (context.settings.runOnSave) return;
    watches.due.clear();
    for (const { onSave, report, snapshot } of results.all) if (onSave && !report) queue.overtake(snapshot.workspace);
    if (results.all[0]?.onSave) context.lastOutcome = undefined;
    results.remove(({ onSave }) => onSave);
  });
}
