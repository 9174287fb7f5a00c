// What standard error shows during a long run: how far it is, and each finding as it is found.
import type { Finding, Progress } from '../model';
import { printable } from '../report/printable';
import { counted } from '../report/words';

const BAR_CELLS = 24;
const LISTED_FINDINGS = 5;
const TERMINAL_TIMING = { firstMs: 400, everyMs: 100 };
const LOG_TIMING = { firstMs: 5_000, everyMs: 5_000 };

interface ProgressStream {
  isTTY?: boolean;
  write(text: string): unknown;
}

function status({ phase, tried, total }: Progress): string {
  if (phase === 'building') return 'building';
  return phase === 'running' ? 'running plainly' : `tried ${tried} of ${counted(total, 'point')}`;
}

function bar(done: number, total: number): string {
  const filled = total > 0 ? Math.floor((BAR_CELLS * Math.min(done, total)) / total) : 0;
  return `[${'='.repeat(filled).padEnd(BAR_CELLS)}]`;
}

/** On a terminal it draws a bar, and wipes it in the end. In a log it adds a line now and then. */
export class ProgressDisplay {
  private state = { text: 'building', done: 0, total: 0 };
  private readonly found = new Map<string, string>();
  private readonly logged = new Set<string>();
  private readonly onTerminal: boolean;
  private drawnRows = 0;
  private timer: NodeJS.Timeout;

  constructor(private readonly stream: ProgressStream) {
    this.onTerminal = stream.isTTY === true && process.env.TERM !== 'dumb';
    const { firstMs, everyMs } = this.onTerminal ? TERMINAL_TIMING : LOG_TIMING;
    const tick = (): void => {
      if (this.onTerminal) this.draw();
      else this.log();
      this.timer = setTimeout(tick, everyMs);
    };
    this.timer = setTimeout(tick, firstMs);
  }

  show(text: string, done: number, total: number): void {
    this.state = { text, done, total };
  }

  readonly onProgress = (progress: Progress): void => {
    this.show(status(progress), progress.phase === 'failing' ? progress.tried : 0, progress.total);
  };

  readonly onFinding = ({ id, kind, location }: Finding): void => {
    this.found.set(id, printable(`found ${kind} at ${location.file}:${location.line}`));
  };

  stop(): void {
    clearTimeout(this.timer);
    if (this.drawnRows > 0) this.stream.write(this.wipe());
  }

  private wipe(): string {
    return this.drawnRows > 0 ? `\r${'\x1b[A'.repeat(this.drawnRows - 1)}\x1b[J` : '';
  }

  private draw(): void {
    const rows = [
      ...[...this.found.values()].slice(-LISTED_FINDINGS),
      `${bar(this.state.done, this.state.total)} ${this.state.text}`,
    ];
    // Wrapping is off while drawing, since a wrapped row would throw the count of rows out.
    this.stream.write(`${this.wipe()}\x1b[?7l${rows.join('\n')}\x1b[?7h`);
    this.drawnRows = rows.length;
  }

  private log(): void {
    for (const line of [...this.found.values(), this.state.text]) {
      if (!this.logged.has(line)) this.stream.write(`ordeal: ${line}\n`);
      this.logged.add(line);
    }
  }
}
