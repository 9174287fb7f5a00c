// Decides what a run's faults mean: their kinds, severities and places.
import os from 'node:os';
import { callTable, POOL_CALL } from '../engine/calls';
import type { Fault, FaultKind, Point, Run, Stack, Subject } from '../engine/types';
import type { Kind, Severity, Trigger } from '../model';
import type { Sources } from '../source/sources';
import type { Hangs } from './hangs';
import { Holders } from './holders';
import type { Places, Spot } from './places';
import type { DraftStep, Sighting } from './sighting';
import { describe, lossOf, variableOf } from './wording';

type Meaning = [Kind, Severity, aim: 'call' | 'access'];

const MEANINGS: Partial<Record<FaultKind, Meaning>> = {
  overrun: ['overrun', 'error', 'access'],
  underrun: ['underrun', 'error', 'access'],
  'use-after-free': ['use-after-free', 'error', 'access'],
  'double-free': ['double-free', 'error', 'call'],
  'invalid-free': ['invalid-free', 'error', 'call'],
  'unwritten-read': ['uninit', 'error', 'access'],
  'const-write': ['const-write', 'error', 'access'],
  stash: ['stash', 'warning', 'access'],
  'null-deref': ['null-deref', 'error', 'access'],
  signal: ['crash', 'error', 'access'],
  'stack-overflow': ['crash', 'error', 'call'],
  'abort-call': ['abort', 'error', 'call'],
  assertion: ['abort', 'error', 'call'],
  'stray-signal': ['stray-signal', 'error', 'call'],
  'fd-left-open': ['fd-leak', 'warning', 'call'],
  'output-differs': ['silent-failure', 'information', 'call'],
};

type Draft = Omit<Sighting, 'scenario' | 'trigger' | 'origin'> & { signature?: number };

export interface Viewpoint {
  places: Places;
  sources: Sources;
  hangs: Hangs;
  strict: boolean;
}

/** The call as the source spells it: `printf` rather than its row's `fprintf`. */
export function callName({ site }: Pick<Point, 'site'>, { places, sources }: Viewpoint): string {
  if (site.call.name === POOL_CALL) return places.functions(site.stack)[0] ?? site.call.name;
  const frame = places.spots(site.stack)[0]?.frame;
  const text = frame?.column ? sources.get(frame.file)?.lines[frame.line - 1]?.slice(frame.column - 1) : undefined;
  const written = /^\w+/.exec(text ?? '')?.[0] ?? '';
  return callTable().some(({ names }) => names.includes(written)) ? written : site.call.name;
}

export class Judge {
  /** Keys of the stacks whose descriptors the plain run closes. */
  private readonly closed = new Set<number | undefined>();

  constructor(
    private readonly subject: Subject,
    private readonly view: Viewpoint,
    /** Where a fault goes that has no place of its own. */
    private readonly home?: Spot,
  ) {}

  notePlainRun({ faults }: Run): void {
    for (const { kind, blockStack } of faults) if (kind === 'fd-closed') this.noteClosed(blockStack);
  }

  /** What this stack opens is closed when nothing fails. */
  noteClosed(opener: Stack | undefined): void {
    this.closed.add(opener?.key);
  }

  sightings(run: Run): Sighting[] {
    const { point } = run;
    const drafts = [...this.losses(run), ...run.faults.flatMap((fault) => this.draft(fault, run)), ...this.hang(run)];
    if (drafts.length === 0) return [];
    const failedAt = this.view.places.spots(point?.site.stack);
    const trigger: Trigger | undefined = point && {
      call: callName(point, this.view),
      stack: failedAt.map(({ frame }) => frame),
      ...(point.persistent && { persistent: true }),
    };
    const failed: DraftStep[] =
      trigger && point
        ? [
            {
              role: 'failed',
              message: `${trigger.call} ${point.site.call.name === POOL_CALL ? 'returns NULL here, as if its pool were used up' : `fails here with ${point.site.call.error}`}`,
              spots: failedAt,
            },
          ]
        : [];
    return drafts.map(({ signature, ...draft }) => ({
      ...draft,
      spots: [draft.spots, failedAt].find((spots) => spots.length > 0) ?? [this.home ?? this.wholeProgram()],
      steps: [...failed, ...draft.steps].filter(({ spots }) => spots.length > 0),
      trigger,
      scenario: this.subject.scenario.name,
      origin: { subject: this.subject, run, signature },
    }));
  }

  private wholeProgram(): Spot {
    const { files, name } = this.subject.program;
    return { frame: { file: files[0] ?? name, line: files[0] ? 1 : 0, function: name } };
  }

  /** Blocks that one run lost on one line are summed, whatever stacks led there. */
  private losses({ faults, point }: Run): Draft[] {
    const { places, strict } = this.view;
    const byPlace = new Map<string, Draft>();
    for (const { kind, blockStack, returns, count, size } of faults) {
      if (kind !== 'leak' && kind !== 'unfreed') continue;
      const spots = places.holderSpots(blockStack, returns);
      const allocatedAt = places.spots(blockStack);
      const key = `${kind} ${spots[0]?.frame.line} ${spots[0]?.frame.function} ${spots[0]?.frame.file}`;
      const earlier = byPlace.get(key)?.lost;
      const lost = { blocks: count + (earlier?.blocks ?? 0), bytes: size + (earlier?.bytes ?? 0) };
      byPlace.set(key, {
        kind,
        severity: kind === 'leak' || strict ? 'warning' : 'information',
        spots,
        aim: 'call',
        stack: places.frames(blockStack),
        what: lossOf(kind, lost.blocks, lost.bytes, point !== undefined),
        steps: [{ role: 'allocated', message: 'The block is allocated here', spots: allocatedAt }],
        lost,
        signature: point ? undefined : blockStack?.key,
      });
    }
    return [...byPlace.values()];
  }

  private draft(fault: Fault, run: Run): Draft[] {
    const meaning = MEANINGS[fault.kind];
    if (!meaning || this.isExcused(fault, run)) return [];
    const { places } = this.view;
    const [kind, severity, aim] = meaning;
    const isAboutOrigin = fault.kind === 'fd-left-open' || fault.isDamage;
    const spots = places.spots(isAboutOrigin ? fault.blockStack : fault.stack);
    return [
      {
        kind,
        severity: this.givesUp(fault, run) ? 'information' : severity,
        spots,
        aim: isAboutOrigin ? 'call' : aim,
        what: describe(fault),
        steps: isAboutOrigin ? [] : this.story(fault, spots),
        signature: fault.signature,
      },
    ];
  }

  private isExcused(fault: Fault, { faults, point }: Run): boolean {
    if (fault.kind === 'fd-left-open') return !point || !this.closed.has(fault.blockStack?.key);
    // The reader has died of a fault of its own.
    const isBrokenPipe = fault.kind === 'signal' && fault.count === os.constants.signals.SIGPIPE;
    return isBrokenPipe && faults.some((other) => other !== fault && other.isFatal);
  }

  /** Ending at once is a fair answer to a failed call. An assertion elsewhere is a broken promise. */
  private givesUp(fault: Fault, { point }: Run): boolean {
    if (!point || fault.kind !== 'assertion') return point !== undefined && fault.kind === 'abort-call';
    const { places } = this.view;
    const [asserted] = places.frames(fault.stack);
    return [point.site.stack, fault.lastFailedStack].some((stack) => {
      const [failed] = places.frames(stack);
      return failed !== undefined && failed.function === asserted?.function && failed.file === asserted.file;
    });
  }

  private story(fault: Fault, spots: Spot[]): DraftStep[] {
    const { places } = this.view;
    const isFree = fault.kind === 'double-free' || fault.kind === 'invalid-free';
    const steps: DraftStep[] = [
      { role: 'allocated', message: 'The block is allocated here', spots: places.spots(fault.blockStack) },
      ...this.keeping(fault),
      { role: 'freed', message: 'It is freed here', spots: places.spots(fault.freeStack) },
    ];
    if (fault.freeStack) steps.push({ role: 'used', message: `It is ${isFree ? 'freed again' : 'used'} here`, spots });
    return [...this.declaration(fault, spots), ...steps];
  }

  private keeping({ holder, keptStack }: Fault): DraftStep[] {
    if (!keptStack) return [];
    const variable = new Holders(this.subject.program.executable).variableOf(holder) ?? 'a global';
    const message = `Its address is kept here in ${variable}, which still holds it after the free`;
    return [{ role: 'kept', message, spots: this.view.places.spots(keptStack) }];
  }

  /** The compiler gives a local's line but not its file, so it is looked for among the frames' files. */
  private declaration(fault: Fault, spots: Spot[]): DraftStep[] {
    const { name, line } = variableOf(fault);
    if (fault.region !== 'stack' || !name || !line) return [];
    const owner = spots.find(
      ({ frame }) => frame.line >= line && this.view.sources.get(frame.file)?.lines[line - 1]?.includes(name),
    );
    if (!owner) return [];
    const frame = { file: owner.frame.file, line, function: owner.frame.function };
    return [{ role: 'declared', message: `${name} is declared here`, spots: [{ frame }] }];
  }

  private hang({ stop, end, point }: Run): Draft[] {
    // Waiting for a process that has crashed, or running on what a bad read returned, is that fault's echo.
    if (!stop || stop.reason === 'run-length' || end?.faulted) return [];
    const samples = stop.threads.flatMap((thread) => thread.samples);
    if (samples.length > 0 && samples.every((stack) => stack === undefined)) return [];
    return [{ kind: 'hang', severity: 'error', ...this.view.hangs.describe(stop, point) }];
  }
}
