// A program's own malloc needs no comment: the C standard is its contract.
import type { SourceFunction } from '../source/definitions';
import type { PoolContract } from './types';

const allocates = (size: string, zeroed = false): PoolContract => ({ kind: 'allocates', size, zeroed });

const STANDARD: Record<string, (first: string, second: string) => PoolContract[]> = {
  malloc: (size) => [allocates(size)],
  free: (block) => [{ kind: 'releases', block }],
  calloc: (count, size) => [allocates(`${count} * ${size}`, true)],
  realloc: (block, size) => [allocates(size), { kind: 'releases', block }],
  aligned_alloc: (_, size) => [allocates(size)],
  memalign: (_, size) => [allocates(size)],
};

/** These hand out or measure blocks in ways that no contract describes. */
const UNHOOKED_RELATIVES = ['posix_memalign', 'valloc', 'pvalloc', 'reallocarray', 'malloc_usable_size'];

/** Finds definitions, and little else. */
export const OWN_MALLOC = /\b(?:(?:m|c|re)alloc|free)\s*\([\w\s*,]+\)\s*\{/g;

export const isLibraryName = (name: string): boolean => Object.hasOwn(STANDARD, name);

export function standardContracts({ name, parameters }: SourceFunction): PoolContract[] {
  if (UNHOOKED_RELATIVES.includes(name)) return [{ kind: 'manages' }];
  const contracts = isLibraryName(name) ? STANDARD[name] : undefined;
  return contracts?.length === parameters.length ? contracts(...(parameters as [string, string])) : [];
}
