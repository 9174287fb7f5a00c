// The lanes of one subject. They start when they are first given a job.
import fs from 'node:fs';
import path from 'node:path';
import type { SupervisorReport } from '../confine/launcher';
import { makeScratch } from '../confine/scratch';
import { Lane, type LaneContext } from './lane';
import { Selection } from './private-copy';
import { Stage } from './stage';
import type { Subject } from './types';
import type { KnownHangs } from './watchdog';

export interface SessionOptions {
  jobs: number;
  /** One more lane may be used for runs so short that a processor would otherwise wait for the server. */
  hasSpareLane?: boolean;
  knownHangs: KnownHangs;
  signal?: AbortSignal;
  onSupervisorReport(report: SupervisorReport): void;
}

function selectionFor({ build, workspace, scenario, unconfined }: Subject): Selection {
  const selection = new Selection(build.tree, fs.realpathSync.native(workspace));
  // With no denials to go by, the copy has to be there from the start.
  if (unconfined) selection.widenAround(path.relative(build.tree, scenario.cwd));
  return selection;
}

export class Session {
  readonly jobs: number;
  private readonly hasSpareLane: boolean;
  readonly selection: Selection;
  private readonly scratch = makeScratch();
  private readonly context: LaneContext;
  private readonly lanes: Lane[] = [];
  private readonly stop = (): void => this.lanes.forEach((lane) => lane.stop());

  constructor(
    readonly subject: Subject,
    options: SessionOptions,
  ) {
    const environment = { ...process.env };
    // Another allocator or tracer in front of the runtime would blind it.
    delete environment.LD_PRELOAD;
    this.jobs = options.jobs;
    this.hasSpareLane = options.hasSpareLane ?? false;
    this.selection = selectionFor(subject);
    this.context = { ...options, subject, selection: this.selection, environment };
    options.signal?.addEventListener('abort', this.stop);
  }

  lane(number: number): Lane {
    return this.laneAt(number % this.jobs);
  }

  private laneAt(index: number): Lane {
    return (this.lanes[index] ??= new Lane(
      this.context,
      new Stage(this.subject, this.selection, this.scratch.path, index),
    ));
  }

  /** Has `count` lanes work through the items, which may be made as they are asked for. */
  async share<T>(
    items: Iterable<T>,
    count: number,
    work: (item: T, lane: Lane) => Promise<void>,
    areShort = false,
  ): Promise<void> {
    const queue = items[Symbol.iterator]();
    const worker = async (_: unknown, index: number): Promise<void> => {
      for (let next = queue.next(); !next.done; next = queue.next()) await work(next.value, this.laneAt(index));
    };
    await Promise.all(
      Array.from({ length: Math.min(count, this.jobs + Number(areShort && this.hasSpareLane)) }, worker),
    );
  }

  /** The points that sweeps in progress have tried. */
  triedSoFar(): number {
    return this.lanes.reduce((sum, lane) => sum + lane.triedSoFar(), 0);
  }

  endSweeps(): void {
    this.lanes.forEach((lane) => lane.endSweep());
  }

  async close(): Promise<void> {
    this.context.signal?.removeEventListener('abort', this.stop);
    await Promise.all(this.lanes.map((lane) => lane.close()));
    this.scratch.remove();
  }
}
