// What the server's features share.
import { EventEmitter } from 'node:events';
import type { CancellationToken, ClientCapabilities, Connection } from 'vscode-languageserver';
import { Documents } from './documents';
import type { Mutation } from './mutation';
import type { InitializationOptions, LensDetail, Status } from './protocol';
import { Queue } from './queue';
import { Results } from './results';
import { Watches } from './watches';

export interface Settings {
  runOnSave: boolean;
  codeLens: LensDetail;
}

export class Context {
  readonly documents = new Documents();
  readonly results = new Results();
  /** By the real path of the file. */
  readonly mutations = new Map<string, Mutation>();
  readonly queue = new Queue();
  readonly watches: Watches = new Watches(this);
  /** `settled` is a change of the results that no other will follow soon. */
  readonly events = new EventEmitter<{ results: []; settled: []; settings: [] }>();
  capabilities: ClientCapabilities = {};
  options: InitializationOptions = {};
  settings: Settings = { runOnSave: true, codeLens: 'all' };
  lastOutcome: Status['last'];
  readonly running = new Set<NonNullable<Status['running']>>();

  constructor(readonly connection: Connection) {}

  /** For work that nobody waits for. */
  inBackground(work: Promise<unknown>): void {
    work.catch((error: unknown) => console.error(error));
  }
}

export function signalOf(token: CancellationToken): AbortSignal {
  const controller = new AbortController();
  if (token.isCancellationRequested) controller.abort();
  token.onCancellationRequested(() => controller.abort());
  return controller.signal;
}
