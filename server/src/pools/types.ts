import type { Notice } from '../model';

export type { PoolContract } from '../source/contracts';

/** Text that was put into a mirrored file, just after a function's opening brace. It has no line break. */
export interface Hook {
  function: string;
  line: number;
  /** In bytes, in the hooked file: from its start, and (from 1) from the line's. */
  offset: number;
  column: number;
  length: number;
}

export interface Suspect {
  function: string;
  notice: Notice;
}

/** What is known of one mirrored source. It lasts as long as the copy does. */
export interface PoolFacts {
  hooks: Hook[];
  /** The functions with a contract, whether or not they could be hooked. */
  annotated: string[];
  /** Those, and the file's functions that they call. */
  beneath: string[];
  notices: Notice[];
  /** Functions that act as sub-allocators and have no contract. Undefined until some program is made from the file. */
  suspects?: Suspect[];
}
