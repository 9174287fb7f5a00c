// Runs that the user asked for. They test the screen, and may ask which program is meant.
import { MessageType, ShowMessageRequest } from 'vscode-languageserver';
import type { Failure } from '../model';
import { printable } from '../report/printable';
import type { Context } from './context';
import { notificationText } from './notification-text';
import { checkDue } from './on-save';
import { type Check, ChooseRequest, type Outcome } from './protocol';
import { OVERTAKEN } from './queue';
import type { Result } from './results';
import { cancelledOutcome, outcomeOf, runCheck } from './run';

async function askWhich(context: Context, uri: string, choices: string[]): Promise<string | undefined> {
  const { connection, options, documents } = context;
  const question = `${documents.place(uri).file} is part of several programs. Which one should Ordeal torture?`;
  if (options.extension) return (await connection.sendRequest(ChooseRequest, { question, choices })) ?? undefined;
  const answer = await connection.sendRequest(ShowMessageRequest.type, {
    type: MessageType.Info,
    message: notificationText(question),
    actions: choices.map((choice) => ({ title: printable(choice) })),
  });
  return choices.find((choice) => printable(choice) === answer?.title);
}

function runAndWatch(context: Context, check: Check, cancel: AbortSignal): Promise<Result> {
  const { watches, queue } = context;
  const { workspace } = context.documents.place(check.uri);
  const watch = watches.add(check);
  queue.overtake(workspace);
  const job = async (signal: AbortSignal): Promise<Result> => {
    const result = await runCheck(context, check, { signal, onSave: false });
    const cameToNothing = result.report?.error?.choices ?? (signal.aborted && signal.reason !== OVERTAKEN);
    if (cameToNothing && !watch.files) watches.remove((other) => other === watch);
    else watches.learn(watch, result);
    if (result.report && check.scenario === undefined) watches.due.delete(watch);
    if (result.report) context.inBackground(checkDue(context, workspace));
    return result;
  };
  return queue.add(workspace, job, cancel);
}

/** Tries `attempt` with the program that the user has chosen for the file, and asks if there has to be a choice. */
export async function withChoice<T>(
  context: Context,
  check: Check,
  attempt: (check: Check) => Promise<T>,
  failureOf: (result: T) => Failure | undefined,
): Promise<T | undefined> {
  const { watches } = context;
  const remembered =
    check.program === undefined && check.function === undefined ? watches.choice(check.uri) : undefined;
  const result = await attempt({ ...check, program: check.program ?? remembered });
  const choices = failureOf(result)?.choices;
  if (!choices) return result;
  forgetChoice(context, check.uri);
  const program = choices.length === 1 ? choices[0] : await askWhich(context, check.uri, choices);
  if (program === undefined) return undefined;
  watches.choose(check.uri, program);
  return attempt({ ...check, program });
}

export function forgetChoice({ watches, results, events }: Context, uri: string): void {
  const program = watches.choice(uri);
  if (program === undefined) return;
  const isChosen = ({ check }: { check: Check }): boolean => check.uri === uri && check.program === program;
  watches.choose(uri, undefined);
  watches.remove(isChosen);
  results.remove(isChosen);
  events.emit('results');
}

export async function tortureByHand(context: Context, check: Check, cancel: AbortSignal): Promise<Outcome> {
  const attempt = (narrowed: Check): Promise<Result> => runAndWatch(context, narrowed, cancel);
  const result = await withChoice(context, check, attempt, ({ report }) => report?.error);
  return result ? outcomeOf(result) : cancelledOutcome();
}
