// The calls that can be made to fail. The table itself is native/shared/calls.def.
import type { Family } from '../model';
import { addon } from './addon';

export interface Call {
  name: string;
  family: Family;
  /** The name of its errno. */
  error: string;
  /** Every name that counts as this call, its own first. */
  names: string[];
}

/** The row that stands for every annotated sub-allocator. Its stacks start in that function. */
export const POOL_CALL = 'ordeal_pool';

let table: Call[] | undefined;

export function callTable(): Call[] {
  return (table ??= addon().calls.map(({ name, family, error, aliases }) => ({
    name,
    family: family.toLowerCase() as Family,
    error,
    names: [name, ...aliases.split(' ').filter(Boolean)],
  })));
}

/** As they are written in C. */
export function failableCalls(): string[] {
  return callTable().flatMap(({ names }) => names);
}
