import type { CType } from '../../binary/dwarf/types';
import type { Parameter } from '../reading/subjects';

export type IntegerType = Extract<CType, { kind: 'integer' }>;

export const targetOf = ({ type }: Parameter): CType | undefined => (type.kind === 'pointer' ? type.target : undefined);

export const isPlainChar = (type: CType | undefined): boolean => type?.kind === 'integer' && type.name === 'char';

export const isWideChar = (type: CType | undefined): boolean =>
  type?.aliases.some((alias) => /^(wchar|char16|char32)_t$/.test(alias)) ?? false;

export const isStream = (type: CType | undefined): boolean => type?.aliases.includes('FILE') ?? false;

export const isSizeType = (type: CType): boolean => type.aliases.some((alias) => /size_t$/.test(alias));

/** Undefined for a type that is incomplete. */
export function sizeOf(type: CType): number | undefined {
  if (type.kind === 'pointer') return 8;
  if (type.kind !== 'array') return 'size' in type ? type.size : undefined;
  const element = sizeOf(type.element);
  return element === undefined || type.count === undefined ? undefined : element * type.count;
}

export function holdsPointers(type: CType): boolean {
  if (type.kind === 'array') return holdsPointers(type.element);
  if (type.kind === 'struct' || type.kind === 'union')
    return type.members().some((member) => holdsPointers(member.type));
  return type.kind === 'pointer' || type.kind === 'unknown';
}

export function rangeOf({ size, signed }: IntegerType): { min: bigint; max: bigint } {
  const bits = BigInt(Math.min(size, 8) * 8 - (signed ? 1 : 0));
  return { min: signed ? -(1n << bits) : 0n, max: (1n << bits) - 1n };
}

/** The enumerators, but for one that only counts the others. */
export function enumValues({ values }: Extract<CType, { kind: 'enum' }>): number[] {
  const real = values.filter(
    ({ name }) => !/(^|_)(count|max|last|num|end|size|total|n|nb|invalid)(_|$)|Count$|Max$/i.test(name),
  );
  return (real.length > 0 ? real : values.slice(0, 1)).map(({ value }) => value);
}
