// "Plant Bugs in This File": those that go unnoticed stay on their lines as hints.
import type { Mutant, MutationReport } from '../mutate/model';
import { isSurvivor, scoreSentence } from '../mutate/words';
import { renderMutationText } from '../report/mutation-text';
import { withChoice } from './by-hand';
import type { Context } from './context';
import { showProgress } from './progress';
import type { Check, Outcome } from './protocol';
import { OVERTAKEN } from './queue';
import { announce, cancelledOutcome, reportStyle, requestFor } from './run';
import { Snapshot } from './snapshot';

export interface Mutation {
  uri: string;
  snapshot: Snapshot;
  survivors: Mutant[];
  hasEnded: boolean;
}

function outcomeOf(report: MutationReport, snapshot: Snapshot): Outcome {
  return {
    verdict: report.error ? 'error' : report.verdict === 'incomplete' ? 'incomplete' : 'planted',
    summary: report.error?.message ?? `Planted bugs: ${scoreSentence(report)}`,
    report: renderMutationText(report, reportStyle(snapshot)),
    needsArguments: false,
    findings: [],
  };
}

async function plant(context: Context, check: Check, signal: AbortSignal): Promise<[MutationReport, Outcome]> {
  const { documents, mutations, events } = context;
  const { workspace, file } = documents.place(check.uri);
  const snapshot = new Snapshot(documents, workspace, documents.unsaved(workspace));
  const mutation: Mutation = { uri: check.uri, snapshot, survivors: [], hasEnded: false };
  snapshot.keep([file]);
  mutations.set(snapshot.identity(file), mutation);
  const progress = showProgress(context, file, { quiet: false });
  try {
    const { mutate } = await import('../mutate/mutate');
    const report = await mutate(requestFor(context, check, snapshot), {
      signal,
      onProgress: ({ phase, done, total }) =>
        progress.update(phase === 'planting' ? `bug ${done + 1} of ${total}` : phase),
      onMutant(mutant) {
        if (!isSurvivor(mutant)) return;
        mutation.survivors.push(mutant);
        events.emit('results');
      },
    });
    const outcome = signal.aborted ? cancelledOutcome() : outcomeOf(report, snapshot);
    if (!report.error?.choices && signal.reason !== OVERTAKEN) announce(context, workspace, outcome);
    return [report, outcome];
  } finally {
    mutation.hasEnded = true;
    progress.end();
  }
}

/** It may take minutes, so it has a line of its own in the queue, where no save overtakes it. */
export async function plantBugs(context: Context, uri: string, cancel: AbortSignal): Promise<Outcome> {
  const line = `mutation of ${context.documents.place(uri).workspace}`;
  const attempt = (check: Check): ReturnType<typeof plant> => {
    context.queue.overtake(line);
    return context.queue.add(line, (signal) => plant(context, check, signal), cancel);
  };
  const ended = await withChoice(context, { uri }, attempt, ([report]) => report.error);
  return ended?.[1] ?? cancelledOutcome();
}
