// `workspace/executeCommand`. Each command answers when its work has ended and its diagnostics are sent.
import { ErrorCodes, MessageType, ResponseError, ShowMessageNotification } from 'vscode-languageserver';
import { UserError } from '../user-error';
import { forgetChoice, tortureByHand } from './by-hand';
import { type Context, signalOf } from './context';
import { plantBugs } from './mutation';
import { notificationText } from './notification-text';
import { type Check, COMMANDS, type Outcome } from './protocol';
import { OVERTAKEN } from './queue';
import { cancelledOutcome } from './run';
import { addScenario } from './scenario';

type Handler = (context: Context, args: unknown[], cancel: AbortSignal) => Promise<unknown>;

function uriIn([uri]: unknown[]): string {
  if (typeof uri === 'string') return uri;
  throw new ResponseError(ErrorCodes.InvalidParams, "This command takes a document's URI.");
}

function checkIn([check]: unknown[]): Check {
  uriIn([(check as Partial<Check> | undefined)?.uri]);
  return check as Check;
}

async function cancel({ watches, queue }: Context): Promise<void> {
  watches.due.clear();
  await queue.cancelAll();
}

async function clear(context: Context): Promise<void> {
  context.watches.remove(() => true);
  await context.queue.cancelAll(OVERTAKEN);
  context.results.remove(() => true);
  context.mutations.clear();
  context.lastOutcome = undefined;
  context.events.emit('results');
}

const HANDLERS: Record<string, Handler> = {
  [COMMANDS.tortureFile]: (context, args, signal) => tortureByHand(context, { uri: uriIn(args) }, signal),
  [COMMANDS.torture]: (context, args, signal) => tortureByHand(context, checkIn(args), signal),
  [COMMANDS.chooseProgram](context, args, signal) {
    forgetChoice(context, uriIn(args));
    return tortureByHand(context, { uri: uriIn(args) }, signal);
  },
  [COMMANDS.addScenario]: (context, args) =>
    addScenario(context, uriIn(args), typeof args[1] === 'string' ? args[1] : undefined),
  [COMMANDS.mutate]: (context, args, signal) => plantBugs(context, uriIn(args), signal),
  [COMMANDS.cancel]: cancel,
  [COMMANDS.clear]: clear,
};

/** The extension shows outcomes itself. */
function tellOtherEditors(context: Context, outcome: Partial<Outcome> | undefined): void {
  if (context.options.extension || outcome?.summary === undefined || outcome.verdict === 'cancelled') return;
  const type = outcome.verdict === 'error' ? MessageType.Error : MessageType.Info;
  const message = notificationText(`Ordeal: ${outcome.summary}`);
  context.inBackground(context.connection.sendNotification(ShowMessageNotification.type, { type, message }));
}

export function provideCommands(context: Context, flushDiagnostics: () => void): void {
  async function answer<T>(work: () => Promise<T>): Promise<T | Outcome> {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      return { ...cancelledOutcome(), verdict: 'error', summary: error.message };
    } finally {
      flushDiagnostics();
    }
  }

  context.connection.onExecuteCommand(async ({ command, arguments: args = [] }, token) => {
    if (!Object.hasOwn(HANDLERS, command)) {
      throw new ResponseError(ErrorCodes.InvalidParams, `Ordeal has no command ${command}.`);
    }
    const result = await answer(() => HANDLERS[command]!(context, args, signalOf(token)));
    tellOtherEditors(context, result as Outcome | undefined);
    return result ?? null;
  });
}
