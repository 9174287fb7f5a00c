// Turns a symptom into a finding: shrinks its input, makes that call alone, and says which call it was.
import { Examiner } from '../engine/examiner';
import type { Fault, Run } from '../engine/types';
import { Judge } from '../findings/judge';
import type { DraftStep, Sighting } from '../findings/sighting';
import { contractFor, type Contract } from './assumptions';
import type { Result } from './caller';
import type { Trial } from './encode';
import { describeCall } from './inputs/describe';
import { shrink } from './inputs/shrink';
import { findLateUse } from './late-use';
import { faultsOf, spread, type Symptom } from './symptoms';
import { suspectMs, type Workplace } from './workplace';

/** Other inputs may keep the pointer on other lines, or make other use of what was never written. */
const FURTHER_WITNESSES = 6;
const MAX_SHRUNK = 8;

export class Reporter {
  private readonly judge: Judge;
  /** How many inputs have been shrunk for each symptom: one for each call whose failure leads to it. */
  private readonly shrunk = new Map<string, number>();

  constructor(private readonly place: Workplace) {
    const { session, callee, context } = place;
    const { name, location } = callee.subject.function;
    const subject = { ...session.subject, scenario: { ...session.subject.scenario, name } };
    this.judge = new Judge(subject, context, { frame: { file: location.file, line: location.line, function: name } });
  }

  /** `all` are the results that the symptom was found among. */
  async report(symptom: Symptom, all: Result[]): Promise<void> {
    const { key, fault, results } = symptom;
    const witnesses = results.map(({ trial }) => trial);
    const contract = contractFor(this.place, symptom, all);
    const isVaried = fault.kind === 'stash' || fault.kind === 'unwritten-read';
    const shrunk = this.shrunk.get(key) ?? 0;
    this.shrunk.set(key, shrunk + 1);
    // Whether a never-written read matters takes many runs to tell, and a smaller input may well make it harmless.
    const first = shrunk < MAX_SHRUNK && fault.kind !== 'unwritten-read' ? [await this.shrink(witnesses[0]!, key)] : [];
    let isConfirmed = false;
    for (const trial of new Set([...first, witnesses[0]!, ...spread(witnesses, FURTHER_WITNESSES)])) {
      if (isConfirmed && !isVaried) break;
      isConfirmed = (await this.confirm(trial, key, contract)) || isConfirmed;
    }
    if (!isConfirmed && fault.kind !== 'unwritten-read')
      this.place.context.tally.lose(`${this.describe(witnesses[0]!)} went wrong once, but not when it was made again.`);
  }

  reportHang(run: Run, trial: Trial): void {
    this.tell({ ...run, faults: [] }, trial);
  }

  describe({ callee, input }: Pick<Trial, 'callee' | 'input'>): string {
    return describeCall(callee, input);
  }

  private async shrink(trial: Trial, key: string): Promise<Trial> {
    const { caller, symptoms } = this.place;
    const input = await shrink(trial.callee, trial.input, async (smaller) => {
      const [result] = await caller.screen([{ ...trial, input: smaller }], { limitMs: suspectMs(this.place) });
      return symptoms.shows(result, key);
    });
    return input === trial.input ? trial : { ...trial, input };
  }

  private async confirm(trial: Trial, key: string, contract?: Contract): Promise<boolean> {
    const { caller, symptoms, session } = this.place;
    const run = await caller.run(trial);
    const isWanted = (fault: Fault): boolean => symptoms.keyOf(fault) === key;
    if (!faultsOf(run).some(isWanted)) return false;
    for (const { kind, blockStack } of run.faults.filter(isWanted))
      if (kind === 'fd-left-open') this.judge.noteClosed(blockStack);
    const settled: Run[] = [];
    const examiner = new Examiner(session, suspectMs(this.place), (each) => settled.push(each));
    const faults = faultsOf(run).filter((fault) => isWanted(fault) || fault.kind === 'unwritten-read');
    examiner.consider({ ...run, faults, stop: undefined });
    await examiner.settle();
    for (const each of settled) {
      for (const fault of each.faults) {
        if (fault.kind === 'stash') await this.tellStash(each, fault, trial);
        else this.tell({ ...each, faults: [this.named(fault)] }, trial, isWanted(fault) ? contract : undefined);
      }
    }
    return true;
  }

  private named(fault: Fault): Fault {
    const name = this.place.callee.subject.parameters[fault.returns]?.name;
    return fault.region === 'borrowed' && name ? { ...fault, name } : fault;
  }

  private async tellStash(run: Run, stash: Fault, trial: Trial): Promise<void> {
    const { holders, context } = this.place;
    const { name } = this.named(stash);
    const variable = holders.variableOf(stash.count) ?? 'thread-specific data';
    const holder = stash.blockStack ? `a block that ${variable} leads to` : variable;
    const what = `The address of the buffer ${name} stays in ${holder} after the call has returned`;
    const contract = { comment: `keeps ${name}`, condition: 'it is meant to keep that' };
    const fault = { ...stash, stack: stash.keptStack, keptStack: undefined };
    const late = await findLateUse(this.place, trial, stash.returns);
    if (!late) return this.tell({ ...run, faults: [fault] }, trial, contract, { what });
    const verb = late.fault.isWrite ? 'writes' : late.fault.count > 0 ? 'reads' : 'uses';
    const steps: DraftStep[] = [
      { role: 'kept', message: 'The address is kept here', spots: context.places.spots(fault.stack) },
      {
        role: 'used',
        message: `A later call, ${this.describe(late.follower)}, ${verb} the buffer here, when it may be gone`,
        spots: context.places.spots(late.fault.stack),
      },
    ];
    // The run to make again is the one with the late use.
    this.tell({ ...late.run, faults: [{ ...fault, signature: late.fault.signature }] }, trial, contract, {
      severity: 'error',
      what: `${what}, and ${late.follower.callee.subject.function.name} then ${verb} it`,
      steps: steps.filter(({ spots }) => spots.length > 0),
    });
  }

  private tell(run: Run, trial: Trial, contract?: Contract, changes: Partial<Sighting> = {}): void {
    const { location, fromLine } = trial.callee.subject.function;
    const comment = contract && `// ordeal: ${contract.comment}`;
    const remedy = contract ? `. If ${contract.condition}, say so above the function: ${comment}` : '';
    this.place.context.collector.add(
      this.judge.sightings(run).map((sighting) => ({
        ...sighting,
        ...changes,
        steps: [...sighting.steps, ...(changes.steps ?? [])],
        advice: `the call was ${this.describe(trial)}${remedy}`,
        preference: [-sighting.spots.length, -location.line],
        suggestion: comment ? { comment, file: location.file, line: fromLine } : undefined,
      })),
    );
  }
}
