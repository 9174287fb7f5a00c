import type { Session } from '../engine/session';
import type { Holders } from '../findings/holders';
import type { Context } from '../torture/context';
import type { Caller } from './caller';
import type { Callee } from './encode';
import type { Symptoms } from './symptoms';

/** What every part of one function's torture works with. */
export interface Workplace {
  context: Context;
  session: Session;
  caller: Caller;
  holders: Holders;
  symptoms: Symptoms;
  callee: Callee;
  /** Every function of the file that can be called. */
  callees: Callee[];
  /** Every function of any file that this torture calls. */
  everyCallee: Callee[];
}

/** A call that has taken this long is looked into. One that is only slow then gets the whole timeout. */
const SUSPECT_MS = 1000;

export const suspectMs = ({ context }: Workplace): number => Math.min(SUSPECT_MS, context.settings.timeoutMs);
