import type { Parameter } from '../reading/subjects';
import {
  isNamedAfter,
  namesCapacity,
  namesCount,
  namesElementSize,
  namesEnd,
  namesLength,
  namesNumberOfElements,
  namesPosition,
} from './names';
import { isSizeType, isStream, targetOf, type IntegerType } from './types';

/** How a pointer came to be paired with its length, from the surest way down. */
export type Link = 'named' | 'adjacent' | 'distant' | 'shared';

export interface Pair {
  length: Parameter;
  link: Link;
}

/** The integer that a parameter is, or that it points to and the function reads. */
export function lengthType(parameter: Parameter): IntegerType | undefined {
  const isVariable = parameter.usage.pointer.has('read') && !parameter.usage.pointer.has('walked');
  const type = isVariable && namesLength(parameter.name) ? targetOf(parameter) : parameter.type;
  return type?.kind === 'integer' && type.name !== 'char' && (type.size > 1 || !isVariable) ? type : undefined;
}

/** Whether some loop, subscript or call brings the two together. */
export function governs(length: Parameter, pointer: Parameter): boolean {
  return [...length.usage.valueSites].some((site) => pointer.usage.pointerSites.has(site));
}

function mayMeasure(length: Parameter, pointer: Parameter): boolean {
  const { name, type, usage } = length;
  if (namesLength(name)) return !namesElementSize(name);
  if (namesNumberOfElements(name) && usage.value.has('subscript') && governs(length, pointer)) return true;
  // Beside `a[n]`, a loop up to a plain `int n` may only be one over what comes before that element.
  const isCount = usage.value.has('bound') && (isSizeType(type) || name.length > 1 || usage.value.has('counted-down'));
  const isNumberOrIndex = usage.value.has('divided') || (usage.value.has('subscript') && !isCount);
  if (isNumberOrIndex || namesPosition(name)) return false;
  if (!namesCount(name)) return isSizeType(type) && usage.value.has('bound') && governs(length, pointer);
  return isSizeType(type) || governs(length, pointer);
}

function isEndOf(end: Parameter, start: Parameter): boolean {
  const [a, b] = [targetOf(end), targetOf(start)];
  const isAlike = a !== undefined && a.kind === b?.kind && a.kind !== 'pointer' && a.kind !== 'struct';
  // `last` is left out: it may as well be the last element.
  return isAlike && namesEnd(end.name) && !end.usage.pointer.has('written') && start.usage.pointer.has('ordered');
}

function pairByName(pointers: Parameter[], lengths: Parameter[], pairs: Map<Parameter, Pair>): void {
  for (const pointer of pointers) {
    const named = lengths.filter(({ name }) => name === pointer.declaredCount || isNamedAfter(name, pointer.name));
    const length = named.find(({ name }) => namesCapacity(name)) ?? named[0];
    if (length) pairs.set(pointer, { length, link: 'named' });
  }
}

/** The pointers that stand in a row next to `length`, nearest first. Other scalars may stand between. */
function runBeside(length: Parameter, ordered: Parameter[], isFree: (parameter: Parameter) => boolean): Parameter[] {
  const before = ordered.slice(0, ordered.indexOf(length)).reverse();
  const start = before.findIndex(({ type }) => type.kind === 'pointer');
  const rest = start < 0 ? [] : before.slice(start);
  const end = rest.findIndex((parameter) => !isFree(parameter));
  return end < 0 ? rest : rest.slice(0, end);
}

function pairByPosition(
  ordered: Parameter[],
  pointers: Parameter[],
  lengths: Parameter[],
  pairs: Map<Parameter, Pair>,
): void {
  const isTaken = (length: Parameter): boolean => [...pairs.values()].some((pair) => pair.length === length);
  for (const length of ordered.filter((parameter) => lengths.includes(parameter))) {
    if (isTaken(length)) continue;
    const run = runBeside(length, ordered, (each) => pointers.includes(each) && !pairs.has(each));
    const candidates = run.filter((pointer) => mayMeasure(length, pointer));
    const governed = candidates.filter((pointer) => governs(length, pointer));
    const pointer = governed[0] ?? candidates[0];
    if (!pointer) continue;
    const isAdjacent = ordered[ordered.indexOf(length) - 1] === pointer;
    const isHandedOnTogether = length.usage.value.has('handed-on') && pointer.usage.pointer.has('handed-on');
    if (!isAdjacent && governed.length === 0 && !isHandedOnTogether && !namesLength(length.name)) continue;
    // Of `buf, len, capacity`, it is the capacity that says how much memory there is.
    const next = ordered[ordered.indexOf(length) + 1];
    const isCapacityNext = next && lengths.includes(next) && !isTaken(next) && /cap/i.test(next.name);
    pairs.set(pointer, { length: isCapacityNext ? next : length, link: isAdjacent ? 'adjacent' : 'distant' });
  }
}

/** Finds the parameter that says how long each pointer's memory is: an integer, or a pointer to its end. */
export function pairLengths(parameters: Parameter[]): Map<Parameter, Pair> {
  const pairs = new Map<Parameter, Pair>();
  parameters.forEach((start, index) => {
    const end = parameters[index + 1];
    if (end && isEndOf(end, start)) pairs.set(start, { length: end, link: 'named' });
  });
  const ends = [...pairs.values()].map(({ length }) => length);
  const lengths = parameters.filter((each) => lengthType(each) && !each.usage.value.has('fill-level'));
  const pointers = parameters.filter(
    (each) => targetOf(each) && !isStream(targetOf(each)) && !lengths.includes(each) && !ends.includes(each),
  );
  pairByName(pointers, lengths, pairs);
  const sizable = pointers.filter((pointer) => pointer.declaredCount === undefined && !isSingleObject(pointer));
  const first = parameters.find(
    (each) =>
      sizable.includes(each) || (lengths.includes(each) && sizable.some((pointer) => mayMeasure(each, pointer))),
  );
  const lengthsComeFirst = first !== undefined && lengths.includes(first);
  pairByPosition(lengthsComeFirst ? parameters.toReversed() : parameters, sizable, lengths, pairs);
  pairByPosition(lengthsComeFirst ? parameters : parameters.toReversed(), sizable, lengths, pairs);
  const measures = [...pairs.values()].map(({ length }) => length);
  for (const pointer of sizable.filter((each) => !pairs.has(each))) {
    const length = measures.find((measure) => governs(measure, pointer));
    if (length) pairs.set(pointer, { length, link: 'shared' });
  }
  return pairs;
}

/** A struct, or a variable for a result, which no length measures. */
function isSingleObject(pointer: Parameter): boolean {
  const target = targetOf(pointer);
  if (pointer.usage.pointer.has('walked') || !target) return false;
  if (target.kind === 'struct' || target.kind === 'union' || target.kind === 'pointer') return true;
  const isWide = target.kind !== 'void' && !(target.kind === 'integer' && target.size === 1);
  return (
    isWide &&
    !target.isConst &&
    pointer.usage.reach === 1 &&
    !pointer.usage.pointer.has('handed-on') &&
    !pointer.usage.pointer.has('read')
  );
}
