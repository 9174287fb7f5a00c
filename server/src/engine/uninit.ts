// A read of never-written bytes is a bug only if their value matters. That is tested by running with other values.
import type { Rerun } from './examiner';
import { DEFAULT_FILL } from './jobs';
import type { Fault, FaultKind, Job, Run } from './types';

/** Zero, a positive pattern with every bit that the usual fill lacks, a negative one, and the only true _Bool. */
const FILLS = [0x00, 0x32, 0xff, 0x01];
/** Programs go the same way with this as with the usual fill. */
const SIMILAR_FILL = 0xcb;
/** A coin that the program tosses passes this many rounds once in 4,096 times. */
const ROUNDS = 6;
/** How often a read that did no harm is examined again, in runs with other stacks or other failures. */
const EXAMINATIONS = 4;
const UNCOMPARED: FaultKind[] = [
  'unwritten-read',
  'unfreed',
  'fd-closed',
  'output-differs',
  'no-pool-redzones',
  'unseen-pool-block',
];
/** What garbage leads to directly. Any other fault may be missing from a run only because that ended early. */
const ECHOES: FaultKind[] = ['signal', 'null-deref', 'invalid-free', 'double-free', 'stack-overflow'];

interface Proof {
  /** The reads that matter. */
  culprits: Fault[];
  /** Signatures of the faults that follow from them. */
  consequences: number[];
  explainsHang: boolean;
}

const isRead = (fault: Fault): boolean => fault.kind === 'unwritten-read';
const signaturesOf = ({ faults }: Run): number[] =>
  faults.filter(({ kind }) => !UNCOMPARED.includes(kind)).map(({ signature }) => signature);

export function instructionOf({ stack }: Fault): string {
  const address = stack?.addresses[0];
  return `${address?.module.id}:${address?.offset}`;
}

function readsIn(faults: Fault[]): Fault[] {
  return [...new Map(faults.filter(isRead).map((read) => [instructionOf(read), read])).values()];
}

/** The run's faults that go away in the changed one. */
function consequencesIn({ faults }: Run, changed: Run): number[] {
  const left = signaturesOf(changed);
  const wasCutShort = changed.stop !== undefined || changed.end?.faulted;
  return faults
    .filter(
      ({ kind, signature, isFatal }) =>
        !UNCOMPARED.includes(kind) && !left.includes(signature) && (!wasCutShort || isFatal || ECHOES.includes(kind)),
    )
    .map(({ signature }) => signature);
}

/** What a run did, in parts: those that vary anyway, such as output with a time in it, do not spoil the others. */
function behaviourOf(run: Run): unknown[] {
  const { end, stop } = run;
  const ending = [stop?.reason ?? `${end?.exitCode} ${end?.signal}`, signaturesOf(run).sort().join()];
  // How far a run had come when it was stopped is chance.
  return stop || !end
    ? ending
    : [...ending, end.stdoutDigest, end.stderrDigest, end.calls, end.bytes, ...end.formatSums];
}

/** The changed run, if the change makes a difference every time and nothing else does. */
async function differenceOf(control: Run, rerun: Rerun, change: Partial<Job>): Promise<Run | undefined> {
  const usual = behaviourOf(control);
  let parts = usual.map((_, part) => part);
  let changed: Run | undefined;
  for (let round = 0; round < ROUNDS; round++) {
    changed = await rerun(control, change);
    // The point did not come again, or the run was lost.
    if (changed.point !== control.point || !changed.end) return undefined;
    const seen = behaviourOf(changed);
    parts = parts.filter((part) => seen[part] !== usual[part]);
    if (parts.length === 0) return undefined;
    const again = behaviourOf(await rerun(control));
    parts = parts.filter((part) => again[part] === usual[part]);
    if (parts.length === 0) return undefined;
  }
  return changed;
}

/** Each of these runs lets only the one instruction see another fill. */
async function examine(run: Run, control: Run, reads: Fault[], fills: number[], rerun: Rerun): Promise<Proof> {
  const proof: Proof = { culprits: [], consequences: [], explainsHang: false };
  for (const read of reads) {
    const address = read.stack?.addresses[0];
    for (const fill of address ? fills : []) {
      const changed = await differenceOf(control, rerun, { perturb: { address: address!, fill } });
      if (!changed) continue;
      const left = signaturesOf(changed);
      const onTheSpot = run.faults.filter((fault) => !isRead(fault) && instructionOf(fault) === instructionOf(read));
      proof.culprits.push(read);
      proof.consequences.push(
        ...consequencesIn(run, changed),
        ...onTheSpot.map(({ signature }) => signature).filter((one) => !left.includes(one)),
      );
      proof.explainsHang ||= !changed.stop;
      if (!run.stop && !run.faults.some(({ signature, isFatal }) => isFatal && left.includes(signature))) break;
    }
  }
  return proof;
}

async function firstDifference(control: Run, rerun: Rerun): Promise<Run | undefined> {
  for (const fill of FILLS) {
    const filled = await differenceOf(control, rerun, { fill });
    if (filled) return filled;
  }
  return undefined;
}

async function findProof(run: Run, reads: Fault[], rerun: Rerun): Promise<Proof | undefined> {
  // A pool's bytes are left alone in other runs, so only now does it show which of them libc or the kernel wrote.
  const dirtyPools = reads.some(({ region }) => region === 'pool');
  const control = await rerun(run, { muted: undefined, dirtyPools });
  if (control.point !== run.point || !control.end) return undefined;
  const isNew = ({ signature }: Fault): boolean =>
    !run.job.muted?.includes(signature) || reads.some((read) => read.signature === signature);
  const suspects = dirtyPools ? readsIn(control.faults.filter(isNew)) : reads;
  const filled = suspects.length > 0 && (await firstDifference(control, rerun));
  if (!filled) return undefined;
  // Bytes that were written with the fill's very value do not look unwritten under another.
  const recurring = readsIn((await rerun(control, { fill: SIMILAR_FILL })).faults).map(instructionOf);
  const unwritten = suspects.filter((read) => recurring.includes(instructionOf(read)));
  let proof = await examine(run, control, unwritten, FILLS, rerun);
  // In `a || b`, neither read matters while the other sees the usual fill.
  if (proof.culprits.length === 0) proof = await examine(run, filled, unwritten, [DEFAULT_FILL], rerun);
  if (proof.culprits.length === 0) return undefined;
  const consequences = [...proof.consequences, ...consequencesIn(run, filled)];
  return { culprits: proof.culprits, consequences, explainsHang: proof.explainsHang || !filled.stop };
}

export class UninitProver {
  private readonly proofs = new Map<string, Promise<Proof | undefined>>();
  private readonly examinations = new Map<string, number>();

  /** The run without its harmless reads, and without the faults that follow from the others. */
  async prove(run: Run, rerun: Rerun): Promise<Run> {
    const reads = readsIn(run.faults);
    if (reads.length === 0) return run;
    const { culprits = [], consequences = [], explainsHang = false } = (await this.proofFor(run, reads, rerun)) ?? {};
    const faults = [
      ...readsIn(culprits).map(
        (culprit) => reads.find((read) => instructionOf(read) === instructionOf(culprit)) ?? culprit,
      ),
      ...run.faults.filter((fault) => !isRead(fault) && !consequences.includes(fault.signature)),
    ];
    return { ...run, faults, stop: explainsHang ? undefined : run.stop };
  }

  private proofFor(run: Run, reads: Fault[], rerun: Rerun): Promise<Proof | undefined> | undefined {
    const signatures = signaturesOf(run);
    const isQuiet = signatures.length === 0 && !run.stop;
    if (isQuiet) {
      const counts = reads.map(instructionOf).map((instruction) => {
        const count = this.examinations.get(instruction) ?? 0;
        this.examinations.set(instruction, count + 1);
        return count;
      });
      return Math.min(...counts) < EXAMINATIONS ? findProof(run, reads, rerun) : undefined;
    }
    const key = JSON.stringify([reads.map(instructionOf), signatures, run.stop?.reason]);
    if (!this.proofs.has(key)) this.proofs.set(key, findProof(run, reads, rerun));
    return this.proofs.get(key);
  }
}
