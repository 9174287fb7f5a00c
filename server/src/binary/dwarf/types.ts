import { ATTRIBUTE, FORM, TAG } from './constants';
import type { Entry } from './entry';

export interface Member {
  name: string | undefined;
  type: CType;
}

type Shape =
  | { kind: 'void' | 'function' | 'unknown' }
  | { kind: 'integer'; size: number; signed: boolean; name: string }
  | { kind: 'boolean' | 'float'; size: number }
  | { kind: 'enum'; size: number; values: { name: string; value: number }[] }
  | { kind: 'pointer'; target: CType }
  /** `count` is that of all dimensions together, and undefined if one of them is not constant. */
  | { kind: 'array'; element: CType; count: number | undefined }
  /** `size` is undefined for an incomplete type. Members are read on demand, since they may lead back here. */
  | { kind: 'struct' | 'union'; name: string | undefined; size: number | undefined; members: () => Member[] };

/** A C type with its typedefs and qualifiers seen through. `aliases` names the typedefs, outermost first. */
export type CType = Shape & { isConst: boolean; aliases: string[] };

const ENCODING = { boolean: 2, float: 4, signed: 5, signedChar: 6, unsigned: 7, unsignedChar: 8, utf: 16 };
const QUALIFIERS: number[] = [TAG.const, TAG.volatile, TAG.restrict, TAG.atomic];
const CONSTANT_FORMS: number[] = [
  FORM.data1,
  FORM.data2,
  FORM.data4,
  FORM.data8,
  FORM.sdata,
  FORM.udata,
  FORM.implicitConst,
];

/** The type of a parameter, member or variable, or the one that a function returns. */
export function typeOf(entry: Entry): CType {
  const holder = entry.holderOf(ATTRIBUTE.type);
  const type = holder?.reference(ATTRIBUTE.type);
  if (!type) return { kind: holder ? 'unknown' : 'void', isConst: false, aliases: [] };
  if (type.tag !== TAG.typedef && !QUALIFIERS.includes(type.tag)) {
    return { ...shapeOf(type), isConst: false, aliases: [] };
  }
  const inner = typeOf(type);
  return {
    ...inner,
    isConst: inner.isConst || type.tag === TAG.const,
    aliases: type.tag === TAG.typedef ? [type.name ?? '', ...inner.aliases] : inner.aliases,
  };
}

function shapeOf(type: Entry): Shape {
  const size = type.number(ATTRIBUTE.byteSize);
  switch (type.tag) {
    case TAG.base:
      return baseShape(type, size ?? 0);
    case TAG.pointer:
      return { kind: 'pointer', target: typeOf(type) };
    case TAG.subroutineType:
      return { kind: 'function' };
    case TAG.array:
      return { kind: 'array', element: typeOf(type), count: elementCount(type) };
    case TAG.enumeration:
      return {
        kind: 'enum',
        size: size ?? 0,
        values: type
          .children(TAG.enumerator)
          .map((item) => ({ name: item.name ?? '', value: item.number(ATTRIBUTE.constantValue) ?? 0 })),
      };
    case TAG.structure:
    case TAG.union:
      return {
        kind: type.tag === TAG.union ? 'union' : 'struct',
        name: type.name,
        size,
        members: () => type.children(TAG.member).map((member) => ({ name: member.name, type: typeOf(member) })),
      };
    default:
      return { kind: 'unknown' };
  }
}

function baseShape(type: Entry, size: number): Shape {
  switch (type.number(ATTRIBUTE.encoding)) {
    case ENCODING.boolean:
      return { kind: 'boolean', size };
    case ENCODING.float:
      return { kind: 'float', size };
    case ENCODING.signed:
    case ENCODING.signedChar:
      return { kind: 'integer', size, signed: true, name: type.name ?? '' };
    case ENCODING.unsigned:
    case ENCODING.unsignedChar:
    case ENCODING.utf:
      return { kind: 'integer', size, signed: false, name: type.name ?? '' };
    default:
      return { kind: 'unknown' };
  }
}

function elementCount(array: Entry): number | undefined {
  let total = 1;
  for (const dimension of array.children(TAG.subrange)) {
    const bound = [ATTRIBUTE.count, ATTRIBUTE.upperBound].find((attribute) =>
      CONSTANT_FORMS.includes(dimension.form(attribute) ?? 0),
    );
    if (bound === undefined) return undefined;
    total *= (dimension.number(bound) ?? 0) + (bound === ATTRIBUTE.upperBound ? 1 : 0);
  }
  return total;
}
