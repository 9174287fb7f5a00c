// Writes a job as `struct job` in native/shared/channel.h, and reads its outcomes back.
import { FAMILIES } from '../model';
import { OUTCOMES, type Job, type Outcome, type Point } from './types';

export const SETUP_BYTES = 1 << 16;
export const DEFAULT_FILL = 0xcd;

const HEADER_WORDS = 22;
const ENTRY_WORDS = 4;
const MODES = ['plain', 'sweep', 'replay'];
const FENCES = [undefined, 'aligned', 'end', 'start'];

const low = (value = 0): number => value % 2 ** 32;
const high = (value = 0): number => value / 2 ** 32;
const wide = (value?: number): number[] => [low(value), high(value)];
const bits = (flags: unknown[]): number => flags.reduce<number>((sum, flag, bit) => sum | (flag ? 1 << bit : 0), 0);

export function encodeJob(job: Job): Buffer {
  const { plan, fence, perturb, compareWith, input } = job;
  const keys = [...(job.muted ?? []), ...(job.onlyStacks ?? [])];
  const words = new Uint32Array(HEADER_WORDS + plan.length * ENTRY_WORDS + keys.length * 2);
  words.set([
    MODES.indexOf(job.mode),
    bits([
      job.pure,
      job.rollback,
      job.survey,
      compareWith,
      job.onlyStacks,
      job.stopAtFailure,
      job.batch,
      job.poolRedzones,
      job.dirtyPools,
    ]),
    bits(FAMILIES.map((family) => job.families.includes(family))),
    job.fill ?? DEFAULT_FILL,
    FENCES.indexOf(fence?.side),
    job.limits.graceMs,
    ...wide(fence?.stack?.key),
    perturb?.address.module.id ?? 0,
    perturb?.address.offset ?? 0,
    perturb?.fill ?? 0,
    input?.length ?? 0,
    ...wide(compareWith?.stdoutDigest),
    ...wide(compareWith?.stderrSize),
    ...wide(job.trapSignature),
    plan.length,
    keys.length,
    job.watch ?? 0,
  ]);
  let at = HEADER_WORDS;
  for (let index = 0; index < plan.length; index++) {
    const { site, occurrence, persistent } = plan[index]!;
    words[at++] = site.key;
    words[at++] = site.key / 2 ** 32;
    words[at++] = occurrence;
    words[at++] = persistent ? 1 : 0;
  }
  words.set(keys.flatMap(wide), at);
  const bytes = Buffer.from(words.buffer);
  return input ? Buffer.concat([bytes, input]) : bytes;
}

export function plannedBytes(plan: Point[]): number {
  return (HEADER_WORDS + plan.length * ENTRY_WORDS) * 4;
}

export function decodeOutcomes(job: Buffer): Outcome[] {
  const outcomes: Outcome[] = [];
  for (let at = HEADER_WORDS * 4 + 14; at < job.length; at += ENTRY_WORDS * 4)
    outcomes.push(OUTCOMES[job[at]!] ?? 'untried');
  return outcomes;
}
