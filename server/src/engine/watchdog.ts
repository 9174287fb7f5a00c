// Looks at a lane's run now and then, and ends it if it is deadlocked or out of time.
import { setTimeout } from 'node:timers/promises';
import { unlessUnreadable } from '../build/files';
import { now } from '../clock';
import type { LaneStatus, NativeLane, Probe } from './addon';
import { NO_PLAN_INDEX } from './events';
import { descendsFrom, queuedMs, threadsBelow, threadsFrom, type Thread } from './threads';
import type { Job, Stack, Stop, StoppedThread } from './types';

export const TICK_MS = 25;

/** Beyond this, a fork's cost is nothing beside the run's own. */
const IN_PLACE_MS = 100;
const SPIN_SAMPLES = 24;
const ANSWER_MS = 1000;
/** A starved run gets its time back, but not without end. */
const MAX_STRETCH = 10;

/** Where earlier runs of the same program have hung. */
export interface KnownHangs {
  readonly isEmpty: boolean;
  includes(threads: StoppedThread[]): boolean;
}

export interface Watched {
  native: NativeLane;
  job: Job;
  /** The run may be waiting for something outside it. */
  isOpen: boolean;
  knownHangs: KnownHangs;
  /** Takes the samples that have come since the last call. */
  takeSamples(): { thread: number; stack?: Stack }[];
  /** Called just before the run is killed. */
  onStop(stop: Stop): void;
  /** The runtime does not answer at all. */
  onSilence(): void;
}

interface Sighted {
  serial: number;
  hasFailed: boolean;
  since: number;
  /** What the run's first thread had waited for a processor when the clock started. */
  queuedBefore?: number;
  /** The waiting threads and how often each has run, at the last look. */
  waits?: string;
  nextComparisonMs: number;
  isStopped?: boolean;
}

const isMoving = ({ activity }: Pick<Thread, 'activity'>): boolean => activity === 'running' || activity === 'sleep';

export class Watchdog {
  private run?: Sighted;
  private isOver = false;

  constructor(private readonly watched: Watched) {}

  /** The job has ended, and the lane is not to be touched again. */
  dismiss(): void {
    this.isOver = true;
  }

  async look(): Promise<void> {
    const { native, job } = this.watched;
    native.trimOutput();
    const status = native.status();
    const hasFailed = status.planIndex !== NO_PLAN_INDEX;
    const { run } = this;
    if (run?.serial !== status.serial || run.hasFailed !== hasFailed) {
      const { serial } = status;
      this.run = { serial, hasFailed, since: now(), nextComparisonMs: job.limits.knownHangMs };
      return;
    }
    const wallMs = now() - run.since;
    const { plainMs, failureMs, runLengthMs, graceMs } = job.limits;
    const limitMs = runLengthMs ?? (hasFailed ? failureMs : plainMs);
    if (run.isStopped || !this.isRunning(status)) {
      if (wallMs > MAX_STRETCH * limitMs + graceMs + plainMs) this.watched.onSilence();
    } else if (status.inPlace) {
      if (wallMs > IN_PLACE_MS || !this.watched.knownHangs.isEmpty) native.probe(status.pid, status.pid, 'nudge');
    } else await this.judge(run, status, wallMs, limitMs);
  }

  private async judge(run: Sighted, status: LaneStatus, wallMs: number, limitMs: number): Promise<void> {
    const { job, knownHangs } = this.watched;
    const hasRunLength = job.limits.runLengthMs !== undefined;
    const blocked = this.blockedForGood(run, status);
    if (blocked) {
      const isIdle = hasRunLength && blocked.some(({ activity }) => activity === 'input');
      return this.stop(run, isIdle ? 'run-length' : 'deadlock', limitMs);
    }
    run.queuedBefore ??= queuedMs({ pid: status.pid, tid: status.pid });
    if (hasRunLength) return wallMs > limitMs ? this.stop(run, 'run-length', limitMs) : undefined;
    const isComparing = !knownHangs.isEmpty && run.hasFailed;
    const dueMs = isComparing ? Math.min(run.nextComparisonMs, limitMs) : limitMs;
    if (wallMs - status.sleepCreditMs <= dueMs) return;
    const usedMs = Math.max(wallMs - this.starvedMs(run, status), wallMs / MAX_STRETCH) - status.sleepCreditMs;
    if (usedMs > limitMs) return this.stop(run, 'timeout', limitMs);
    if (usedMs <= dueMs) return;
    run.nextComparisonMs = usedMs * 2;
    const threads = await this.sample(run, SPIN_SAMPLES / 4, false);
    if (threads && knownHangs.includes(threads)) return this.stop(run, 'timeout', limitMs, threads);
  }

  private threads({ keeper, pid }: LaneStatus): Generator<Thread> {
    const { job, isOpen } = this.watched;
    return job.pure ? threadsFrom(pid, isOpen) : threadsBelow(keeper, isOpen);
  }

  private starvedMs(run: Sighted, status: LaneStatus): number {
    const waits = [...this.threads(status)].map(
      (thread) => queuedMs(thread) - (thread.tid === status.pid ? (run.queuedBefore ?? 0) : 0),
    );
    return Math.max(0, ...waits);
  }

  /** /proc is not read in one instant, so it takes two looks between which no thread has run. */
  private blockedForGood(run: Sighted, status: LaneStatus): Thread[] | undefined {
    const before = run.waits;
    run.waits = undefined;
    if (status.hasTimers) return undefined;
    const blocked: Thread[] = [];
    for (const thread of this.threads(status)) {
      if (!thread.waitsForRun) return undefined;
      blocked.push(thread);
    }
    run.waits = blocked.map(({ tid, switches }) => `${tid}:${switches}`).join();
    return before && before === run.waits ? blocked : undefined;
  }

  /** A wild write can put anything in the channel, so only pids below the launcher are ever signalled. */
  private isRunning({ jobActive, launcher, keeper, pid }: LaneStatus): boolean {
    return jobActive && descendsFrom(pid, launcher) && descendsFrom(keeper, launcher);
  }

  private statusOf(run: Sighted): LaneStatus | undefined {
    const status = this.isOver ? undefined : this.watched.native.status();
    return status?.serial === run.serial && this.isRunning(status) ? status : undefined;
  }

  /** Asks the threads that move `rounds` times where they are, and the blocked ones only if it is final. */
  private async sample(run: Sighted, rounds: number, isFinal: boolean): Promise<StoppedThread[] | undefined> {
    const status = this.statusOf(run);
    if (!status) return undefined;
    const threads = [...this.threads(status)];
    const answers = new Map<number, StoppedThread>(
      threads.map(({ tid, activity }) => [tid, { activity, samples: [] }]),
    );
    const ask = async (asked: Thread[], purpose: Probe): Promise<void> => {
      if (!this.statusOf(run)) return;
      const unanswered = new Set(asked.map(({ tid }) => tid));
      for (const { pid, tid } of asked) this.watched.native.probe(pid, tid, purpose);
      for (const deadline = now() + ANSWER_MS; unanswered.size > 0 && now() < deadline;) {
        await setTimeout(1);
        if (!this.statusOf(run)) return;
        for (const { thread, stack } of this.watched.takeSamples()) {
          unanswered.delete(thread);
          answers.get(thread)?.samples.push(stack);
        }
      }
      for (const thread of asked) thread.answersProbe = !unanswered.has(thread.tid);
    };
    const answering = (): Thread[] => threads.filter(({ answersProbe }) => answersProbe);
    const moving = (): Thread[] => answering().filter(isMoving);
    for (let round = 0; round < rounds && moving().length > 0; round++) {
      // A thread that polls is caught awake now and then.
      for (const { tid, activity } of round % 4 ? [] : this.threads(status)) {
        const answer = answers.get(tid);
        if (answer && activity === 'sleep') answer.activity = activity;
      }
      await ask(moving(), 'sample');
    }
    if (isFinal) await ask(answering(), 'final');
    return [...answers.values()];
  }

  /** `matched`: the samples that showed a known hang. They stand for the threads that move. */
  private async stop(run: Sighted, reason: Stop['reason'], limitMs: number, matched?: StoppedThread[]): Promise<void> {
    const last = await this.sample(run, reason === 'timeout' && !matched ? SPIN_SAMPLES : 0, true);
    const threads = last && matched ? [...matched.filter(isMoving), ...last.filter((one) => !isMoving(one))] : last;
    const status = this.statusOf(run);
    if (!threads || !status) return;
    run.isStopped = true;
    this.watched.onStop({ reason, limitMs, threads });
    this.watched.native.stopRun(run.serial);
    unlessUnreadable(() => process.kill(status.pid, 'SIGKILL'));
  }
}
