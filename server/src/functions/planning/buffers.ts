import type { CType } from '../../binary/dwarf/types';
import { integerValue } from '../reading/literals';
import type { Parameter, Subject } from '../reading/subjects';
import * as names from './names';
import { governs, type Pair } from './pairing';
import { addDimension, CannotCall, LARGEST_SIZE, type BufferRole, type Dimension, type Element } from './plan';
import { enumValues, holdsPointers, isPlainChar, isWideChar, rangeOf, sizeOf, targetOf } from './types';

type Shape = Pick<BufferRole, 'dimensions' | 'fixed' | 'terminator' | 'capacity'>;

const LARGEST_OBJECT = 1 << 20;
const SMALL_NUMBERS = [0, 1, 2, 3, 7, 10, 42, 100];
const WIDE_CHARACTERS = [...Buffer.from('abZ0 ,\n'), 0xe9, 0x20ac];
const EXACT = { dimensions: [], fixed: 0, terminator: 'none', capacity: 'exact' } satisfies Shape;

export function mayBeWritten(parameter: Parameter): boolean {
  const { pointer } = parameter.usage;
  // A function that takes a string, such as `strcat`, may also add to it.
  const isLent = pointer.has('handed-on') || (pointer.has('string') && names.namesOutput(parameter.name));
  return !targetOf(parameter)?.isConst && (pointer.has('written') || isLent);
}

function elementOf(parameter: Parameter, target: CType, subject: Subject): Element {
  const { name, usage } = parameter;
  if (target.kind === 'void') return { kind: 'byte', size: 1 };
  if (target.kind === 'integer' && target.size === 1) return { kind: isPlainChar(target) ? 'text' : 'byte', size: 1 };
  if (target.kind === 'function') throw new CannotCall(`${name} is a function pointer`);
  const size = sizeOf(target);
  if (!size || size > LARGEST_OBJECT) throw new CannotCall(`${name} points to a type whose size is not known here`);
  const isRead = usage.pointer.has('read') || usage.pointer.has('stored');
  if (isRead && holdsPointers(target)) throw new CannotCall(`${name} points to pointers that only a caller can set up`);
  const steers = (['index', 'divisor', 'allocates', 'address'] as const).some((fact) => usage.value.has(fact));
  if (isRead && steers && target.kind !== 'float' && target.kind !== 'enum' && target.kind !== 'boolean') {
    throw new CannotCall(`the values that ${name} points to are used as indexes, sizes or divisors`);
  }
  if (target.kind === 'boolean') return { kind: 'integer', size, values: [0, 1] };
  if (target.kind === 'enum') return { kind: 'integer', size, values: enumValues(target) };
  if (target.kind === 'float' && size <= 8) return { kind: 'float', size };
  if (target.kind !== 'integer' || size > 8) return { kind: 'zero', size };
  if (isWideChar(target))
    return { kind: 'integer', size, values: [...WIDE_CHARACTERS, ...subject.literals.characters.filter(Boolean)] };
  const literals = [...subject.literals.numbers, ...subject.literals.characters].filter((value) => value <= 0x7fff);
  return {
    kind: 'integer',
    size,
    values: [...SMALL_NUMBERS, ...literals.filter((value) => value <= rangeOf(target).max)],
  };
}

/**
 * Beside a length, `char *` may be plain memory or a string that the length only limits. Where it may be a string it
 * gets a terminator, which is valid either way.
 */
function terminatorOf(parameter: Parameter, { length, link }: Pair, others: Parameter[]): Shape['terminator'] {
  const { name, usage } = parameter;
  const target = targetOf(parameter);
  const isNamedText =
    target?.kind === 'integer' && names.namesString(name) && (target.size === 1 || usage.pointer.has('string'));
  const isText = isPlainChar(target) || isWideChar(target) || isNamedText;
  if (!isText || (length.type.kind === 'pointer' && names.namesEnd(length.name))) return 'none';
  const mayBeString =
    usage.pointer.has('string') ||
    (usage.pointer.has('handed-on') && usage.pointer.has('read')) ||
    usage.pointer.has('stored') ||
    (target?.isConst && others.some((other) => targetOf(other)?.isConst && other.usage.pointer.has('string')));
  const isCapacity = names.namesCapacity(length.name);
  if (target?.isConst || !mayBeWritten(parameter)) {
    if (!mayBeString || (target?.isConst && names.namesRawMemory(name))) return 'none';
    return isCapacity && !target?.isConst ? 'within' : 'after';
  }
  const isStringLength = !isCapacity && (names.namesString(name) || (link !== 'named' && link !== 'adjacent'));
  return isStringLength ? 'after' : mayBeString ? 'within' : 'none';
}

/** `others` are the further pointers that the same length measures. */
export function measuredShape(parameter: Parameter, pair: Pair, dimension: number, others: Parameter[]): Shape {
  const { name, usage } = parameter;
  if (targetOf(parameter)?.kind === 'void') {
    const countsBytes = names.namesLength(pair.length.name) || !usage.pointer.has('widened');
    if (usage.pointer.has('member') || !countsBytes)
      throw new CannotCall(`the type that ${name} points to is not known`);
  }
  // In `encode(out, in, n)` the length is that of the input, and says little about the output.
  const sources = others.filter((other) => !mayBeWritten(other));
  const limitsString =
    names.namesCapacity(pair.length.name) && sources.every((other) => other.usage.pointer.has('string'));
  const isOutputOfUnknownSize = mayBeWritten(parameter) && sources.length > 0 && pair.link !== 'named' && !limitsString;
  const terminator = terminatorOf(parameter, pair, others);
  if (!isOutputOfUnknownSize) return { ...EXACT, dimensions: [dimension], terminator };
  return { ...EXACT, dimensions: [dimension], terminator: terminator === 'none' ? 'none' : 'after', capacity: 'roomy' };
}

/** Whether a pointer that shares the length of an output is in truth a string of any length, as in `strlcpy`. */
export function isIndependentString(parameter: Parameter, pair: Pair, others: Parameter[]): boolean {
  const target = targetOf(parameter);
  const isString = (isPlainChar(target) || isWideChar(target)) && parameter.usage.pointer.has('string');
  const limitsOutput = others.some((other) => mayBeWritten(other) && governs(pair.length, other));
  return (
    isString &&
    !mayBeWritten(parameter) &&
    pair.link !== 'named' &&
    limitsOutput &&
    names.namesCapacity(pair.length.name)
  );
}

function declaredShape({ name, declaredCount = '', usage }: Parameter, isText: boolean): Shape {
  const fixed = integerValue(declaredCount);
  const terminator = isText && usage.pointer.has('read') ? 'within' : 'none';
  if (fixed !== undefined && fixed <= LARGEST_OBJECT) return { ...EXACT, fixed, terminator };
  if (!/^[A-Z_][A-Z\d_]*$/.test(declaredCount)) throw new CannotCall(`the length of ${name} is an expression`);
  return { ...EXACT, fixed: 16, terminator, capacity: 'roomy' };
}

const hasOtherPointers = (parameter: Parameter, { parameters }: Subject): boolean =>
  parameters.some((other) => other !== parameter && other.type.kind === 'pointer');

function stringShape(parameter: Parameter, subject: Subject, dimensions: Dimension[]): Shape {
  const { name, usage } = parameter;
  // Code that only looks at `s[0]` and `s[1]`, and never for the end, expects that many characters.
  const min = usage.pointer.has('string') || usage.pointer.has('walked') || usage.reach < 2 ? 0 : usage.reach;
  const dimension = addDimension(dimensions, `${isWideChar(targetOf(parameter)) ? 'wcslen' : 'strlen'}(${name})`, {
    min: Math.min(min, LARGEST_SIZE),
  });
  const mutable = hasOtherPointers(parameter, subject) || names.namesOutput(name) ? 'roomy' : 'unstated';
  const capacity = targetOf(parameter)?.isConst ? 'exact' : mayBeWritten(parameter) ? mutable : 'unstated';
  return { ...EXACT, dimensions: [dimension], terminator: 'after', capacity };
}

function readsAsString({ name, usage }: Parameter, target: CType): boolean {
  if (target.kind !== 'integer') return false;
  const { pointer, value } = usage;
  if (!isPlainChar(target) && !isWideChar(target))
    return target.size === 1 && pointer.has('string') && pointer.has('walked') && !names.namesRawMemory(name);
  if (pointer.has('written') && !pointer.has('read')) return false;
  if (pointer.has('string')) return true;
  if (names.namesRawMemory(name) && target.isConst) return false;
  return (
    !pointer.has('walked') || value.has('in-loop-condition') || (pointer.has('handed-on') && names.namesString(name))
  );
}

/** For a pointer that no parameter measures. */
export function unmeasuredShape(parameter: Parameter, target: CType, subject: Subject, dimensions: Dimension[]): Shape {
  const { name, usage } = parameter;
  const { pointer } = usage;
  if (pointer.has('ordered') && hasOtherPointers(parameter, subject))
    throw new CannotCall(`${name} must point into the same memory as another parameter`);
  if (target.kind === 'void') throw new CannotCall(`nothing says what ${name} points to, or how much`);
  if (
    (target.kind === 'struct' || target.kind === 'union') &&
    (pointer.has('read') || pointer.has('stored') || target.isConst)
  ) {
    throw new CannotCall(`${name} points to a ${target.kind} that only a caller can set up`);
  }
  if (parameter.declaredCount !== undefined) return declaredShape(parameter, isPlainChar(target));
  if (readsAsString(parameter, target)) return stringShape(parameter, subject, dimensions);
  if (!pointer.has('walked') && !pointer.has('handed-on'))
    return { ...EXACT, fixed: Math.max(usage.reach, 1), capacity: 'unstated' };
  if (pointer.has('read') || target.isConst) throw new CannotCall(`nothing says how much memory ${name} points to`);
  return { ...EXACT, capacity: 'roomy' };
}

function ownershipOf({ name }: Parameter, subject: Subject): BufferRole['ownership'] {
  const isStated = (kind: 'takes' | 'keeps'): boolean =>
    subject.contracts.some(({ contract }) => contract.kind === kind && contract.parameters.includes(name));
  if (isStated('takes') || names.namesRelease(subject.function.name)) return 'taken';
  return isStated('keeps') ? 'kept' : 'borrowed';
}

export function bufferRole(parameter: Parameter, target: CType, subject: Subject, shape: () => Shape): BufferRole {
  const { name, usage } = parameter;
  if (usage.pointer.has('outside-name') || (isPlainChar(target) && names.namesOutsideThing(name))) {
    throw new CannotCall(`${name} names a file, a command or a host`);
  }
  if (usage.pointer.has('format') || (isPlainChar(target) && names.namesFormat(name))) {
    throw new CannotCall(`${name} is a format string`);
  }
  const element = elementOf(parameter, target, subject);
  const measures = shape();
  if (element.kind === 'integer' && measures.terminator === 'after') element.values = element.values.filter(Boolean);
  return { kind: 'buffer', element, ...measures, isConst: target.isConst, ownership: ownershipOf(parameter, subject) };
}
