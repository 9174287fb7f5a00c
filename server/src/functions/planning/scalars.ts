import type { CType } from '../../binary/dwarf/types';
import { conditionsOf, type Parameter, type Subject } from '../reading/subjects';
import * as names from './names';
import { addDimension, CannotCall, LARGEST_SIZE, type BufferRole, type Dimension, type Role } from './plan';
import { enumValues, rangeOf, type IntegerType } from './types';

const SMALL = [1, 0, 2, 3, 4, 5, 7, 8, 12];
const CHARACTERS = [...Buffer.from('aZ0 ,\n\0\x7f')];
const RADIXES = [10, 2, 8, 16];
const HANDLE_TYPES = /^(pid_t|pthread_t|u?intptr_t|uid_t|gid_t|key_t|time_t|clockid_t)$/;
/** A second size is kept small, since sizes are often multiplied. */
const LARGEST_FACTOR = 17;

/** What has been decided so far about the function's other parameters. */
export interface Context {
  subject: Subject;
  dimensions: Dimension[];
  /** The buffers whose length varies, and is not made up for by ample room. */
  buffers: BufferRole[];
}

function integers(type: IntegerType, values: (number | bigint)[]): Role {
  const { min, max } = rangeOf(type);
  return { kind: 'integer', values: [...new Set(values.map(BigInt))].filter((value) => value >= min && value <= max) };
}

const around = (numbers: number[]): number[] => numbers.flatMap((value) => [value, value + 1, Math.max(value - 1, 0)]);

/** For an integer that takes part in an address. */
function indexRole(parameter: Parameter, type: IntegerType, { subject, dimensions, buffers }: Context): Role {
  const { name, usage } = parameter;
  const [dimension, ...further] = new Set(buffers.flatMap((buffer) => buffer.dimensions));
  const isChecked = usage.value.has('checked');
  if (isChecked && dimension === undefined)
    return integers(type, [...SMALL, ...around(subject.literals.numbers).filter((value) => value <= LARGEST_SIZE)]);
  const indexes = subject.parameters.filter((each) => names.namesPosition(each.name) && each.type.kind === 'integer');
  const measured = dimension === undefined ? undefined : dimensions[dimension];
  const isIndexIntoBuffer =
    indexes.length === 1 && indexes[0] === parameter && further.length === 0 && !usage.value.has('allocates');
  if (
    !measured ||
    dimension === undefined ||
    further.length > 0 ||
    !(isIndexIntoBuffer || (isChecked && indexes.includes(parameter)))
  ) {
    throw new CannotCall(
      `${name} is used as an index or a size, and its range is not stated (add "// ordeal: require")`,
    );
  }
  if (!isChecked) measured.min = Math.max(measured.min, 1);
  measured.max = Math.min(measured.max, Number(rangeOf(type).max) - 2);
  return { kind: 'position', dimension, beyond: isChecked ? 2 : 0 };
}

function freeSizeRole({ name, usage }: Parameter, type: IntegerType, { dimensions }: Context): Role {
  const isFirst = dimensions.length === 0 && !names.namesExtent(name);
  const max = Math.min(isFirst ? LARGEST_SIZE : LARGEST_FACTOR, Number(rangeOf(type).max));
  return {
    kind: 'length',
    dimension: addDimension(dimensions, name, { min: usage.value.has('divisor') ? 1 : 0, max }),
  };
}

/** For an integer that the function only computes with. */
function numberRole({ name, usage }: Parameter, type: IntegerType, { literals }: Subject): Role {
  const { value } = usage;
  if (type.size === 1 || names.namesCharacter(name))
    return integers(
      type,
      [...CHARACTERS, ...literals.characters].filter((code) => code > 0 || !value.has('divisor')),
    );
  if (value.has('divisor'))
    return integers(
      type,
      SMALL.filter((number) => number > 1),
    );
  const mayTakeLong =
    value.has('bound') || (!value.has('divided') && (value.has('in-loop-condition') || value.has('handed-on')));
  if (mayTakeLong) return integers(type, SMALL);
  const { min, max } = rangeOf(type);
  const negatives = value.has('sign-tested') ? [-1, -10, -12345, min + 1n, min] : [];
  const extremes = value.has('divided') ? [99_999, 1_000_000_000, max] : [];
  return integers(type, [...SMALL, ...around(literals.numbers), ...literals.characters, ...extremes, ...negatives]);
}

function integerRole(parameter: Parameter, type: IntegerType, context: Context): Role {
  const { name, usage } = parameter;
  const { subject, dimensions, buffers } = context;
  const { value } = usage;
  if (names.namesDescriptor(name)) {
    if (value.has('index') && !value.has('handed-on') && subject.dependsOn)
      throw new CannotCall(`${name} is a descriptor that ${subject.dependsOn} must know`);
    return { kind: 'descriptor', dimension: addDimension(dimensions) };
  }
  if (
    value.has('address') ||
    value.has('outside-name') ||
    names.namesHandle(name) ||
    type.aliases.some((alias) => HANDLE_TYPES.test(alias))
  ) {
    throw new CannotCall(`${name} stands for something that only a caller has`);
  }
  if (value.has('delay')) throw new CannotCall(`${name} is a time to wait`);
  if (conditionsOf(subject.contracts).some((condition) => condition.match(/\w+/g)?.includes(name))) {
    const sizes = Array.from({ length: LARGEST_FACTOR + 1 }, (_, size) => size);
    return integers(type, [
      ...SMALL,
      ...sizes,
      ...around(subject.literals.numbers).filter((number) => number <= LARGEST_SIZE),
      ...subject.literals.characters,
    ]);
  }
  if (names.namesRadix(name)) return integers(type, RADIXES);
  const isSize = names.namesLength(name) || names.namesCount(name) || names.namesExtent(name);
  if (value.has('allocates') && isSize && buffers.length === 0) return freeSizeRole(parameter, type, context);
  if (value.has('index') || value.has('allocates')) return indexRole(parameter, type, context);
  const isPlain = type.size === 1 || names.namesCharacter(name) || names.namesPlainValue(name);
  if (buffers.length > 0 && !isPlain && (value.has('handed-on') || (isSize && value.has('bound')))) {
    throw new CannotCall(`nothing says how ${name} relates to the memory that is passed (add "// ordeal: require")`);
  }
  return numberRole(parameter, type, subject);
}

/** An option that may ask for a terminator does not go with a buffer that has none. */
function optionRole(type: CType & { kind: 'enum' }, { buffers }: Context): Role {
  const isUnterminated = buffers.some(({ isConst, terminator }) => isConst && terminator === 'none');
  const values = type.values.filter(({ name }) => !(isUnterminated && names.namesTermination(name)));
  return { kind: 'integer', values: values.length > 0 ? enumValues({ ...type, values }).map(BigInt) : [0n] };
}

/** For a parameter that is neither a pointer nor the length of one. */
export function scalarRole(parameter: Parameter, context: Context): Role {
  const { name, type, usage } = parameter;
  if (type.kind === 'integer') return integerRole(parameter, type, context);
  if (type.kind === 'boolean') return { kind: 'integer', values: [0n, 1n] };
  if (type.kind === 'enum' && type.values.length > 0) return optionRole(type, context);
  if (type.kind !== 'float') throw new CannotCall(`${name} is a value that only a caller can set up`);
  if (usage.value.has('index') || usage.value.has('allocates') || usage.value.has('delay')) {
    throw new CannotCall(`${name} is used as an index, a size or a time, and its range is not stated`);
  }
  return { kind: 'float' };
}
