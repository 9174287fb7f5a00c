import type { Parameter, Subject } from '../reading/subjects';
import { bufferRole, isIndependentString, measuredShape, unmeasuredShape } from './buffers';
import { namesPosition } from './names';
import { lengthType, pairLengths, type Pair } from './pairing';
import { addDimension, CannotCall, LARGEST_SIZE, type BufferRole, type Dimension, type Plan, type Role } from './plan';
import { scalarRole } from './scalars';
import { isStream, rangeOf, targetOf } from './types';

const LARGEST_OFFSET = 17;
/** As in native/runtime/driver.h. */
const MAX_ARGUMENTS = 16;
const LARGEST_BUFFER_BYTES = 1 << 20;
const POOL_CONTRACTS = ['allocates', 'releases', 'resets'];

class Planner {
  readonly dimensions: Dimension[] = [];
  private readonly roles = new Map<Parameter, Role>();
  private readonly pairs: Map<Parameter, Pair>;

  constructor(private readonly subject: Subject) {
    this.pairs = pairLengths(subject.parameters);
    for (const [pointer, pair] of [...this.pairs]) {
      if (isIndependentString(pointer, pair, this.sharersOf(pointer, pair))) this.pairs.delete(pointer);
    }
  }

  planRoles(): Role[] {
    const { subject, dimensions, roles } = this;
    for (const [pointer, pair] of this.pairs) this.planMeasured(pointer, pair);
    for (const parameter of subject.parameters) if (!roles.has(parameter)) this.planUnmeasured(parameter);
    for (const [parameter, role] of roles) if (role.kind === 'buffer') this.limitSize(parameter, role);
    const buffers = [...roles.values()].filter(
      (role): role is BufferRole => role.kind === 'buffer' && role.dimensions.length > 0 && role.capacity !== 'roomy',
    );
    return subject.parameters.map((each) => roles.get(each) ?? scalarRole(each, { subject, dimensions, buffers }));
  }

  private limitSize({ name }: Parameter, { element, fixed, dimensions }: BufferRole): void {
    const most = Math.floor(LARGEST_BUFFER_BYTES / element.size);
    if (fixed > most) throw new CannotCall(`${name} points to more than 1 MiB`);
    for (const index of dimensions) this.dimensions[index]!.max = Math.min(this.dimensions[index]!.max, most);
  }

  private sharersOf(pointer: Parameter, { length }: Pair): Parameter[] {
    return [...this.pairs].flatMap(([other, pair]) => (other !== pointer && pair.length === length ? [other] : []));
  }

  private dimensionOf(pointer: Parameter, { length, link }: Pair): number {
    const known = this.roles.get(length);
    if (known?.kind === 'length') return known.dimension;
    const type = lengthType(length);
    if (!type) {
      const buffer = this.subject.parameters.indexOf(pointer);
      this.roles.set(length, { kind: 'end', buffer });
      return addDimension(this.dimensions, `${length.name} - ${pointer.name}`);
    }
    const dimension = addDimension(this.dimensions, length.type.kind === 'pointer' ? `*${length.name}` : length.name, {
      max: Math.min(LARGEST_SIZE, Number(rangeOf(type).max)),
      isCertain: link === 'named' || length.usage.value.has('counts-elements'),
    });
    this.roles.set(length, { kind: 'length', dimension });
    return dimension;
  }

  private planMeasured(pointer: Parameter, pair: Pair): void {
    const { subject, dimensions } = this;
    const target = targetOf(pointer);
    if (!target) return;
    const dimension = this.dimensionOf(pointer, pair);
    const role = bufferRole(pointer, target, subject, () =>
      measuredShape(pointer, pair, dimension, this.sharersOf(pointer, pair)),
    );
    if (role.terminator === 'within' && pointer.usage.pointer.has('string')) dimensions[dimension]!.min = 1;
    // In `buf, offset, len` the length counts from the offset.
    const [offset, length] = subject.parameters.slice(subject.parameters.indexOf(pointer) + 1);
    if (offset?.type.kind === 'integer' && length === pair.length && namesPosition(offset.name)) {
      const start = addDimension(dimensions, offset.name, { max: LARGEST_OFFSET });
      this.roles.set(offset, { kind: 'length', dimension: start });
      role.dimensions.push(start);
    }
    this.roles.set(pointer, role);
  }

  private planUnmeasured(parameter: Parameter): void {
    const { subject, dimensions } = this;
    const target = targetOf(parameter);
    if (!target) return;
    const role: Role = isStream(target)
      ? { kind: 'stream', dimension: addDimension(dimensions) }
      : bufferRole(parameter, target, subject, () => unmeasuredShape(parameter, target, subject, dimensions));
    this.roles.set(parameter, role);
  }
}

/** Decides what to pass for each parameter. Throws CannotCall where that would be a guess. */
export function planCalls(subject: Subject): Plan {
  const { signature, contracts } = subject;
  if (signature.isVariadic) throw new CannotCall('it takes a variable number of arguments');
  if (signature.parameters.length > MAX_ARGUMENTS) throw new CannotCall(`it has more than ${MAX_ARGUMENTS} parameters`);
  if (signature.neverReturns) throw new CannotCall('it never returns');
  if (contracts.some(({ contract }) => POOL_CONTRACTS.includes(contract.kind))) {
    throw new CannotCall('it is part of a sub-allocator, which is checked through the functions that use it');
  }
  const planner = new Planner(subject);
  return { subject, roles: planner.planRoles(), dimensions: planner.dimensions };
}
