// How far a run is: for the extension's status bar, or as standard work-done progress for other editors.
import type { WorkDoneProgressServerReporter } from 'vscode-languageserver';
import { printable } from '../report/printable';
import type { Context } from './context';
import { type Status, StatusNotification } from './protocol';

const UPDATE_MS = 100;

export function sendStatus(context: Context): void {
  if (!context.options.extension) return;
  const severities = context.results.findings().map(({ finding }) => finding.severity);
  const status: Status = {
    running: [...context.running].at(-1),
    errors: severities.filter((severity) => severity === 'error').length,
    warnings: severities.filter((severity) => severity === 'warning').length,
    last: context.lastOutcome,
  };
  context.inBackground(context.connection.sendNotification(StatusNotification, status));
}

export function showProgress(
  context: Context,
  name: string,
  { quiet }: { quiet: boolean },
): { update: (text: string) => void; end: () => void } {
  const running = { title: printable(name), text: 'building' };
  let reporter: Promise<WorkDoneProgressServerReporter> | undefined;
  const tell = (use: (reporter: WorkDoneProgressServerReporter) => void): void => {
    if (reporter) context.inBackground(reporter.then(use));
  };
  if (!context.options.extension && !quiet) reporter = context.connection.window.createWorkDoneProgress();
  tell((created) => {
    created.begin(`Torturing ${running.title}`, undefined, running.text, true);
    created.token.onCancellationRequested(() => context.inBackground(context.queue.cancelAll()));
  });
  context.running.add(running);
  sendStatus(context);

  let sent = running.text;
  const timer = setInterval(() => {
    if (sent === running.text) return;
    sent = running.text;
    sendStatus(context);
    tell((created) => created.report(sent));
  }, UPDATE_MS);
  return {
    update: (text) => void (running.text = text),
    end() {
      clearInterval(timer);
      context.running.delete(running);
      context.events.emit('results');
      tell((created) => created.done());
    },
  };
}
