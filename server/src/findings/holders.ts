// Names the words that keep a pointer. native/runtime/holders.h says what their ids mean.
import { readElf, type ElfSymbol } from '../binary/elf';

const AREAS = [undefined, 'object', 'thread-local'] as const;
const WORDS_IN_AREA = 2 ** 30;
const WORD_BYTES = 8;

export class Holders {
  private symbols?: ElfSymbol[];

  constructor(private readonly executable: string) {}

  /** The global, static or thread-local variable that the word is part of. */
  variableOf(holder: number): string | undefined {
    const type = AREAS[Math.floor(holder / WORDS_IN_AREA)];
    const at = (holder % WORDS_IN_AREA) * WORD_BYTES;
    this.symbols ??= readElf(this.executable)?.symbols ?? [];
    const symbol = this.symbols.find(
      (each) => each.type === type && each.address <= at && at < each.address + each.size,
    );
    // For a static local, gcc adds a number, and clang puts the function's name first.
    return symbol?.name.split('.').findLast((part) => /^\D/.test(part));
  }
}
