// The checks that are made again on save, and the programs that the user has chosen.
import type { Context } from './context';
import { type Check, MemoryNotification, type Watch } from './protocol';
import { failed, type Result, sameCheck } from './results';

export class Watches {
  all: Watch[] = [];
  /** Those that a save has called for, until a run of them ends by itself. */
  readonly due = new Set<Watch>();
  private choices: Record<string, string> = {};
  private sent?: string;

  constructor(private readonly context: Context) {}

  restore(): void {
    const { memory } = this.context.options;
    this.all = memory?.watches ?? [];
    this.choices = memory?.choices ?? {};
  }

  in(workspace: string): Watch[] {
    return this.all.filter(({ check }) => this.context.documents.place(check.uri).workspace === workspace);
  }

  /** A save checks all of a program's scenarios, even if the user ran only one. */
  add(given: Check): Watch {
    const check = { ...given, scenario: undefined };
    let watch = this.all.find((other) => sameCheck(other.check, check));
    if (!watch) this.all.push((watch = { check }));
    return watch;
  }

  /** Notes what the check turned out to mean. Other watches that mean the same give way to it. */
  learn(watch: Watch, result: Result): void {
    const { report, snapshot } = result;
    if (!report || failed(result)) return;
    const { file } = this.context.documents.place(watch.check.uri);
    const callsFunctions = report.functions.length + report.skipped.length > 0;
    watch.programs = callsFunctions ? undefined : report.programs.map(({ name }) => name);
    watch.files = [...new Set([file, ...report.programs.flatMap(({ files }) => files)])];
    const isTwin = ({ programs, check }: Watch): boolean | undefined =>
      callsFunctions
        ? check.uri === watch.check.uri && check.function !== undefined && watch.check.function === undefined
        : programs?.every((name) => watch.programs?.includes(name));
    const twins = this.in(snapshot.workspace).filter((other) => other !== watch && isTwin(other));
    this.remove((other) => twins.includes(other));
  }

  remove(unwanted: (watch: Watch) => boolean): void {
    for (const watch of this.all.filter(unwanted)) this.due.delete(watch);
    this.all = this.all.filter((watch) => !unwanted(watch));
    this.save();
  }

  choice(uri: string): string | undefined {
    return this.choices[uri];
  }

  choose(uri: string, program: string | undefined): void {
    if (program === undefined) delete this.choices[uri];
    else this.choices[uri] = program;
    this.save();
  }

  private save(): void {
    const { context } = this;
    const memory = { watches: this.all, choices: this.choices };
    const json = JSON.stringify(memory);
    if (!context.options.extension || json === this.sent) return;
    this.sent = json;
    context.inBackground(context.connection.sendNotification(MemoryNotification, memory));
  }
}
