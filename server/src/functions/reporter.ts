// Turns a symptom into a finding: shrinks its input, makes that call alone, and says which call it was.
import { Examiner, isBadAccess } from '../engine/examiner';
import type { Fault, Run } from '../engine/types';
import { Judge } from '../findings/judge';
import type { DraftStep, Sighting } from '../findings/sighting';
import type { Result } from './caller';
import type { Callee, Trial } from './encode';
import { describeCall } from './inputs/describe';
import { suggestPrecondition } from './inputs/precondition';
import { shrink } from './inputs/shrink';
import { findLateUse } from './late-use';
import type { Call } from './reading/bodies';
import { faultsOf, passes, type Symptom } from './symptoms';
import { suspectMs, type Workplace } from './workplace';

/** Other inputs may keep the pointer on other lines, or make other use of what was never written. */
const FURTHER_WITNESSES = 6;
const MAX_SHRUNK = 8;
const ON_INPUT: Fault['kind'][] = ['overrun', 'underrun', 'null-deref', 'signal'];

interface Contract {
  comment: string;
  /** When it would be true. */
  condition: string;
}

const isFreeOfArgument = ({ kind, region }: Fault): boolean => kind === 'invalid-free' && region === 'borrowed';

function spread<T>(items: T[], count: number): T[] {
  const step = Math.ceil(items.length / count);
  return items.filter((_, index) => (items.length - 1 - index) % step === 0);
}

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
    const contract = this.contractFor(symptom, all);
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

  /** A helper may rely on its callers. If the symptom only shows that it does, this says so in a notice. */
  async noteIfAssumed(symptom: Symptom, all: Result[]): Promise<boolean> {
    const { subject } = this.place.callee;
    const calledBy =
      this.place.callee.calledBy ?? (isFreeOfArgument(symptom.fault) && this.torturedCaller(symptom.fault.returns));
    if (!calledBy) return false;
    const contract = this.contractFor(symptom, all);
    if (!contract && !(await this.dependsOnNumber(symptom))) return false;
    const { name, location, fromLine, isStatic } = subject.function;
    const suggestion = contract && { comment: `// ordeal: ${contract.comment}`, file: location.file, line: fromLine };
    const assumption = contract ? `"${contract.comment}"` : 'that its numbers suit its buffers';
    const lead = isStatic ? 'It is static, so that' : 'That';
    const message = `${name} assumes ${assumption}. ${lead} is left to callers such as ${calledBy}.`;
    this.place.context.tally.notice({ code: 'blind-spot', message, location, suggestion });
    return true;
  }

  /** Another of the tortured functions that calls this one, unless some call plainly passes what may not be freed. */
  private torturedCaller(position: number): string | undefined {
    const { callee, everyCallee } = this.place;
    const { function: own, calls } = callee.subject;
    const callsOf = ({ subject }: Callee): Call[] => subject.calls.filter(({ name }) => name === own.name);
    const callers = everyCallee.filter((other) => other !== callee && !own.isStatic && callsOf(other).length > 0);
    if (callers.flatMap(callsOf).some(({ fixedStorage }) => fixedStorage.includes(position))) return undefined;
    return callers
      .map(({ subject }) => subject.function.name)
      .find((name) => !calls.some((call) => call.name === name));
  }

  /** Whether a buffer is left only for some values of a number that is taken apart, as into digits. */
  private async dependsOnNumber({ key, fault, results }: Symptom): Promise<boolean> {
    const { caller, callee, symptoms } = this.place;
    const isNumber = callee.roles.map(
      ({ kind }, index) => kind === 'integer' && callee.subject.parameters[index]!.usage.value.has('divided'),
    );
    if (!isNumber.includes(true) || !isBadAccess(fault) || fault.region !== 'borrowed' || results[0]?.trial.point)
      return false;
    const plainest = spread(results, FURTHER_WITNESSES).map(({ trial: { input } }) => ({
      callee,
      input: { ...input, choices: input.choices.map((choice, index) => (isNumber[index] ? 0 : choice)) },
    }));
    const made = await caller.screen(plainest, { limitMs: suspectMs(this.place) });
    return made.some((result) => !symptoms.shows(result, key));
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

  private contractFor({ fault, results }: Symptom, all: Result[]): Contract | undefined {
    const { name } = this.named(fault);
    if (isFreeOfArgument(fault)) return { comment: `takes ${name}`, condition: 'it is meant to free that' };
    // The size of a block is the function's own choice.
    if (!ON_INPUT.includes(fault.kind) || fault.blockStack || results[0]?.trial.point) return undefined;
    const inputsOf = (some: Result[]): Trial['input'][] => some.map(({ trial }) => trial.input);
    const passing = inputsOf(all.filter(passes));
    // One precondition that covers all of the function's faults is better than one for each.
    const [precondition] = [all.filter((result) => !passes(result)), results].flatMap(
      (failing) => suggestPrecondition(this.place.callee, inputsOf(failing), passing) ?? [],
    );
    return precondition ? { comment: `require ${precondition}`, condition: 'no caller may pass that' } : undefined;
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
