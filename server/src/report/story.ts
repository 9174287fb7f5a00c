import type { Finding, Frame, Location, Trigger } from '../model';

export function sameLine(a: Location | undefined, b: Location | undefined): boolean {
  return a?.file === b?.file && a?.line === b?.line;
}

export function sameStack(a: Frame[], b: Frame[]): boolean {
  return a.length === b.length && a.every((frame, index) => sameLine(frame, b[index]));
}

/** The failed calls that lead to the finding, besides the one that its steps tell of. */
export function untoldTriggers({ triggers, related }: Finding): Trigger[] {
  const told = related.filter((step) => step.role === 'failed');
  return triggers.filter((trigger) => !told.some((step) => sameStack(step.stack, trigger.stack)));
}
