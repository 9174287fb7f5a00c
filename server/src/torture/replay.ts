// Sets one run up to be started outside any lane, by hand or by a debugger.
import fs from 'node:fs';
import path from 'node:path';
import { asset } from '../assets';
import { launcherCommand } from '../confine/launcher';
import { makeScratch } from '../confine/scratch';
import { jobOf, patienceOf } from '../engine/examiner';
import { encodeJob, SETUP_BYTES } from '../engine/jobs';
import { Stage } from '../engine/stage';
import type { Run } from '../engine/types';
import type { Sighting } from '../findings/sighting';
import type { Finding, Replay } from '../model';
import type { Context } from './context';

/** As in native/runtime/debug.c. */
const FORKS_PER_PROCESS = 2 ** 13;

function forkPath(packed: number): number[] {
  return packed === 0 ? [] : [packed % FORKS_PER_PROCESS, ...forkPath(Math.floor(packed / FORKS_PER_PROCESS))];
}

/** A debugger follows one line of descent: to the failing call, and on to the fault if that is further down. */
function forksToFollow({ faults }: Run): number[] {
  const [first = [], ...later] = faults.filter(({ kind }) => kind === 'debug-stop').map(({ count }) => forkPath(count));
  return later.find((forks) => first.every((number, depth) => forks[depth] === number)) ?? first;
}

/** The replay holds the build until it is disposed of. */
export async function stageReplay(
  context: Context,
  finding: Finding,
  { subject, run, signature }: Sighting['origin'],
  stopAtFailure: boolean,
): Promise<Replay> {
  const { program, scenario } = subject;
  const stops = stopAtFailure ? { stopAtFailure, trapSignature: signature } : {};
  const job = { ...jobOf(run), ...stops, pure: false, muted: undefined };
  // A rehearsal shows which files the run needs copies of, and in which process it stops.
  const rehearsal = context.openSession(subject, { signal: undefined });
  const limits = { ...job.limits, plainMs: patienceOf(job.limits), failureMs: patienceOf(job.limits) };
  const rehearsed = await rehearsal
    .lane(0)
    .run({ ...job, limits })
    .finally(() => rehearsal.close());
  const { selection } = rehearsal;
  const scratch = makeScratch();
  const stage = new Stage(subject, selection, scratch.path);
  selection.widenAround(stage.relativeCwd);
  stage.renew();

  const inScratch = (name: string): string => path.join(scratch.path, name);
  const [preload, jobFile, stdinFile] = [inScratch('libordeal.so'), inScratch('job'), inScratch('stdin')];
  const header = Buffer.alloc(4 + SETUP_BYTES);
  header.writeUInt32LE(Number(program.prebuilt));
  stage.setup(preload).copy(header, 4);
  fs.writeFileSync(jobFile, Buffer.concat([header, encodeJob(job)]));
  fs.writeFileSync(stdinFile, scenario.stdin);
  fs.symlinkSync(asset('libordeal.so'), preload);

  const { confinement } = stage;
  return {
    finding,
    confinement: launcherCommand({ ...confinement, writable: [scratch.path, ...confinement.writable] }),
    program: program.executable,
    args: stage.args,
    cwd: stage.cwd,
    env: { ...stage.variables, ORDEAL_REPLAY: jobFile, ...(program.prebuilt && { LD_PRELOAD: preload }) },
    stdinFile,
    scratch: scratch.path,
    sourceMap: { [subject.build.tree]: subject.workspace },
    forks: forksToFollow(rehearsed.run),
    dispose: async () => {
      scratch.remove();
      await context.build.release();
    },
  };
}
