import type { Run, Subject } from '../engine/types';
import type { Finding, Frame, Kind, Severity, Step, Trigger } from '../model';
import type { Spot } from './places';

/** A step whose location is yet to be widened from a column to an expression. */
export interface DraftStep extends Pick<Step, 'role' | 'message'> {
  spots: Spot[];
}

/** One run's view of one bug. The collector joins those of one kind and location into a finding. */
export interface Sighting {
  kind: Kind;
  severity: Severity;
  /** Never empty. The first is the location. */
  spots: Spot[];
  /** What to underline there. For a loop: the lines that the run was seen on, in the first spot's function. */
  aim: 'call' | 'access' | { loop: number[] };
  /** The whole stack, where that has more than the spots. */
  stack?: Frame[];
  /** What happened, as a sentence that the cause can be added to. */
  what: string;
  /** Goes after the cause. */
  advice?: string;
  steps: DraftStep[];
  trigger?: Trigger;
  lost?: { blocks: number; bytes: number };
  scenario: string;
  /** Among equals, the larger tells the story. */
  preference?: number[];
  suggestion?: Finding['suggestion'];
  /** To make the run again. */
  origin: { subject: Subject; run: Run; signature?: number };
}
