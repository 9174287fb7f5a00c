// Says why the program has stopped, where the debugger only knows of a signal, and keeps its output plain text.
import * as vscode from 'vscode';
import type { Finding } from '../../server/src/model';
import { printable, printableOutput } from '../../server/src/report/printable';

interface AdapterMessage {
  event?: string;
  body?: { reason?: string; description?: string; output?: string; exceptionBreakpointFilters?: unknown };
}

/** What gdb and CodeLLDB call a stop at a signal. */
const SIGNAL_REASONS = ['stopped', 'signal', 'exception'];
const LOSSES: Finding['kind'][] = ['leak', 'unfreed', 'fd-leak'];

function stopsOf({ kind, triggers, message }: Finding): { label: string; story: string }[] {
  const isLoss = LOSSES.includes(kind);
  const advice = isLoss ? 'Step on to see the path that loses it.' : 'Continue leads to it.';
  const first = triggers.length > 0 ? 'Paused at the failing call' : 'Paused at the allocation';
  return [
    ...(triggers.length > 0 || isLoss ? [{ label: first, story: `${first}. ${message}. ${advice}` }] : []),
    ...(isLoss ? [] : [{ label: `Paused on ${kind}`, story: `Paused on the fault. ${message}.` }]),
  ];
}

/** VS Code shows a tracker each message before it reads it. */
export function narrator(findingOf: () => Finding | undefined): vscode.DebugAdapterTracker {
  let stopsTold = 0;
  return {
    onDidSendMessage({ event, body }: AdapterMessage): void {
      // These filters are for Ada and C++.
      delete body?.exceptionBreakpointFilters;
      if (event === 'output' && body?.output) body.output = printableOutput(body.output);
      const finding = findingOf();
      if (event !== 'stopped' || !body || !finding || !SIGNAL_REASONS.includes(body.reason ?? '')) return;
      const stop = stopsOf(finding)[stopsTold++];
      if (!stop) return;
      body.description = stop.label;
      vscode.debug.activeDebugConsole.appendLine(printable(stop.story));
    },
  };
}
