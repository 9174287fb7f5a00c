// What the server and the VS Code extension say to each other beyond the standard protocol.
import { NotificationType, type Range, RequestType } from 'vscode-languageserver-protocol';
import type { Replay, Severity, Verdict } from '../model';

/** What to torture: the program or the functions that a file stands for, or part of them. */
export interface Check {
  /** A C file, a header or an `ordeal.json`. */
  uri: string;
  program?: string;
  scenario?: string;
  function?: string;
}

/** A check that is made again on save. */
export interface Watch {
  check: Check;
  /** The programs that it turned out to mean. */
  programs?: string[];
  /** Relative to its workspace, and unknown until it has been built. */
  files?: string[];
}

/** What outlives the server. */
export interface Memory {
  watches: Watch[];
  /** The program that the user chose, by the file's URI. */
  choices: Record<string, string>;
}

export interface InitializationOptions {
  /** The client is Ordeal's own extension, and speaks the messages of this file. */
  extension?: boolean;
  /** Given here, and not as a setting, because a workspace's files can change settings. */
  unconfined?: boolean;
  memory?: Memory;
}

export interface FindingRef {
  uri: string;
  id: string;
  /** Which failed call is meant, of those that lead to it. */
  trigger?: number;
}

export interface Outcome {
  /** `planted` ends a run that plants bugs. */
  verdict: Verdict | 'planted' | 'cancelled';
  summary: string;
  /** The text report. */
  report: string;
  /** The program only printed how to use it. */
  needsArguments: boolean;
  /** No honest input can be made up for the function. */
  skipped?: boolean;
  findings: (FindingRef & { severity: Severity; message: string; range: Range })[];
}

export interface Status {
  /** Absent when nothing runs. */
  running?: { title: string; text: string };
  errors: number;
  warnings: number;
  /** How the newest run ended. */
  last?: Pick<Outcome, 'verdict' | 'summary'>;
}

export interface TestNode {
  label: string;
  range: Range;
  check: Check;
  children: TestNode[];
}

export type DebugRun = Omit<Replay, 'dispose'> & { token: string; gdbCommands: string[] };

/** Commands that the server runs through `workspace/executeCommand`. */
export const COMMANDS = {
  /** Takes a document's URI. */
  tortureFile: 'ordeal.tortureFile',
  /** Takes a `Check`. */
  torture: 'ordeal.torture',
  /** Takes a document's URI. */
  chooseProgram: 'ordeal.chooseProgram',
  /** Takes a document's URI, and perhaps a line of arguments. */
  addScenario: 'ordeal.addScenario',
  /** Takes a document's URI. */
  mutate: 'ordeal.mutate',
  cancel: 'ordeal.cancel',
  clear: 'ordeal.clear',
} as const;

/** Commands that only the extension has. */
export const EXTENSION_COMMANDS = {
  /** Takes a `FindingRef`. */
  debugFinding: 'ordeal.debugFinding',
  showReport: 'ordeal.showReport',
} as const;

/** The values of the `ordeal.codeLens` setting. */
export type LensDetail = 'all' | 'functions' | 'off';

export const StatusNotification = new NotificationType<Status>('ordeal/status');
export const ReportNotification = new NotificationType<{ workspace: string; text: string }>('ordeal/report');
export const MemoryNotification = new NotificationType<Memory>('ordeal/memory');
export const CallsRequest = new RequestType<{ uri: string }, { tried: Range[]; unreached: Range[] }, void>(
  'ordeal/calls',
);
export const ChooseRequest = new RequestType<{ question: string; choices: string[] }, string | null, void>(
  'ordeal/choose',
);
export const TestsRequest = new RequestType<{ uri: string }, TestNode[], void>('ordeal/tests');
export const PrepareDebugRequest = new RequestType<FindingRef, DebugRun, void>('ordeal/prepareDebug');
export const EndDebugNotification = new NotificationType<{ token: string }>('ordeal/endDebug');
