import { ATTRIBUTE, TAG } from '../../binary/dwarf/constants';
import { DebugInfo } from '../../binary/dwarf/debug-info';
import type { Entry } from '../../binary/dwarf/entry';
import { typeOf, type CType } from '../../binary/dwarf/types';
import { readElf } from '../../binary/elf';
import { holdsPointers } from '../planning/types';

export interface Signature {
  name: string;
  line: number;
  parameters: { name: string; type: CType }[];
  returns: CType;
  isVariadic: boolean;
  neverReturns: boolean;
}

/** What the compiler made of a file, with its macros, typedefs and conditionals resolved. */
export interface Compiled {
  signatures: Signature[];
  /** Variables that can change, and whether each is an array. Whatever the file only declares counts as one. */
  variables: Map<string, { isArray: boolean; holdsPointers: boolean }>;
}

const STANDARD_STREAMS = ['stdin', 'stdout', 'stderr'];

function signatureOf(entry: Entry): Signature {
  return {
    name: entry.name ?? '',
    line: entry.holderOf(ATTRIBUTE.declarationLine)?.number(ATTRIBUTE.declarationLine) ?? 0,
    parameters: entry.children(TAG.parameter).map((child) => ({ name: child.name ?? '', type: typeOf(child) })),
    returns: typeOf(entry),
    isVariadic: entry.children(TAG.unspecifiedParameters).length > 0,
    neverReturns: entry.holderOf(ATTRIBUTE.noReturn) !== undefined,
  };
}

function isConstant(type: CType): boolean {
  return type.isConst || (type.kind === 'array' && isConstant(type.element));
}

export function readCompiled(object: string): Compiled {
  const elf = readElf(object);
  const entries = (elf ? new DebugInfo(elf).units : []).flatMap(({ root }) =>
    root.children(TAG.subprogram, TAG.variable),
  );
  const variables: Compiled['variables'] = new Map();
  // Clang describes no variable that is only declared.
  for (const { name, state } of elf?.symbols ?? [])
    if (state === 'undefined') variables.set(name, { isArray: false, holdsPointers: true });
  for (const entry of entries) {
    const type = typeOf(entry);
    if (entry.tag === TAG.subprogram || isConstant(type)) variables.delete(entry.name ?? '');
    else variables.set(entry.name ?? '', { isArray: type.kind === 'array', holdsPointers: holdsPointers(type) });
  }
  for (const name of STANDARD_STREAMS) variables.delete(name);
  const definitions = entries.filter(
    (entry) => entry.tag === TAG.subprogram && entry.form(ATTRIBUTE.declaration) === undefined,
  );
  return { signatures: definitions.map(signatureOf), variables };
}
