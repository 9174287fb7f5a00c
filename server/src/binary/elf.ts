import fs from 'node:fs';
import { Cursor, stringAt } from './cursor';

export interface Section {
  name: string;
  type: number;
  flags: number;
  address: number;
  offset: number;
  size: number;
  link: number;
}

export interface ElfSymbol {
  /** Without any `@version`. */
  name: string;
  state: 'defined' | 'undefined' | 'common';
  binding: 'local' | 'global' | 'weak';
  type: 'function' | 'object' | 'thread-local' | 'other';
  address: number;
  size: number;
}

const MAGIC = 0x464c457f;
const HEADER_SIZE = 64;
const SECTION_HEADER_SIZE = 64;
const SEGMENT_HEADER_SIZE = 56;
const SYMBOL_SIZE = 24;
const RELOCATION_SIZE = 24;
const COMPRESSION_HEADER_SIZE = 24;

const SEGMENT = { interpreter: 3 };
const SECTION = { symbols: 2, dynamic: 6, noBits: 8, dynamicSymbols: 11 };
const SECTION_IS_COMPRESSED = 0x800;
const COMPRESSED_BY_ZLIB = 1;
const INDEX = { undefined: 0, common: 0xfff2, extended: 0xffff };
const DYNAMIC = { needed: 1, flags1: 0x6ffffffb };
const FLAG_PIE = 0x8000000;

const MACHINES: Record<number, Elf['machine']> = { 62: 'x64', 183: 'arm64' };
const BINDINGS: Record<number, ElfSymbol['binding']> = { 0: 'local', 2: 'weak' };
const SYMBOL_TYPES: Record<number, ElfSymbol['type']> = {
  1: 'object',
  2: 'function',
  5: 'object',
  6: 'thread-local',
  10: 'function',
};
/** The relocations that store a symbol's value plus an addend, with their widths. Debug sections need no others. */
const ABSOLUTE_RELOCATIONS: Record<Elf['machine'], Record<number, number>> = {
  x64: { 1: 8, 10: 4 },
  arm64: { 257: 8, 258: 4 },
  other: {},
};

/** Reads less than `size` where the file ends early. */
function readRange(path: string, offset: number, size: number): Buffer {
  const descriptor = fs.openSync(path, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
  try {
    const available = Math.min(size, fs.fstatSync(descriptor).size - offset);
    if (available <= 0) return Buffer.alloc(0);
    const bytes = Buffer.allocUnsafe(available);
    return bytes.subarray(0, fs.readSync(descriptor, bytes, 0, available, offset));
  } finally {
    fs.closeSync(descriptor);
  }
}

function records(bytes: Buffer, size: number): Cursor[] {
  return Array.from({ length: Math.floor(bytes.length / size) }, (_, index) => new Cursor(bytes, index * size));
}

/** An ELF file. Each part is read when it is first asked for, and no descriptor stays open. */
export class Elf {
  /** As `process.arch` names it. A file for any `other` machine, 32-bit ones included, shows no contents. */
  readonly machine: 'x64' | 'arm64' | 'other';
  #sections?: Section[];
  #symbols?: ElfSymbol[];

  constructor(
    readonly path: string,
    private readonly header: Buffer,
  ) {
    const is64BitLittleEndian = header[4] === 2 && header[5] === 1;
    this.machine = (is64BitLittleEndian ? MACHINES[header.readUInt16LE(18)] : undefined) ?? 'other';
  }

  /** Position-independent executables are `executable`, though their header calls them shared. */
  get type(): 'relocatable' | 'executable' | 'shared' | 'other' {
    const type = this.header.readUInt16LE(16);
    if (type === 1) return 'relocatable';
    if (type === 2) return 'executable';
    if (type !== 3) return 'other';
    const isPie = this.dynamicValues(DYNAMIC.flags1).some((flags) => flags & FLAG_PIE);
    return isPie || this.interpreter !== undefined ? 'executable' : 'shared';
  }

  /** The dynamic loader; undefined for a static program. */
  get interpreter(): string | undefined {
    if (this.machine === 'other') return undefined;
    const table = this.read(this.headerField(32, 8), this.headerField(56, 2) * SEGMENT_HEADER_SIZE);
    const segment = records(table, SEGMENT_HEADER_SIZE).find((entry) => entry.unsigned(4) === SEGMENT.interpreter);
    return segment && stringAt(this.read(segment.skip(4).unsigned(8), segment.skip(16).unsigned(8)), 0);
  }

  /** The shared libraries that it names. */
  get needed(): string[] {
    const dynamic = this.sectionOfType(SECTION.dynamic);
    const names = this.contents(dynamic && this.sections[dynamic.link]);
    return this.dynamicValues(DYNAMIC.needed).map((offset) => stringAt(names, offset));
  }

  get sections(): Section[] {
    return (this.#sections ??= this.readSections());
  }

  /** The full symbol table, or the dynamic one of a stripped file. */
  get symbols(): ElfSymbol[] {
    return (this.#symbols ??= this.readSymbols(
      this.sectionOfType(SECTION.symbols) ?? this.sectionOfType(SECTION.dynamicSymbols),
    ));
  }

  /** The symbols that the dynamic loader sees. */
  get dynamicSymbols(): ElfSymbol[] {
    return this.readSymbols(this.sectionOfType(SECTION.dynamicSymbols));
  }

  /** Whether `debugSection` has something to give for this name. */
  hasDebugSection(name: string): boolean {
    const section = this.sectionNamed(name);
    if (!section || section.type === SECTION.noBits) return false;
    return !(section.flags & SECTION_IS_COMPRESSED) || this.read(section.offset, 1)[0] === COMPRESSED_BY_ZLIB;
  }

  /** A debug section's contents, decompressed and relocated; empty if there is none. */
  debugSection(name: string): Buffer {
    const section = this.hasDebugSection(name) ? this.sectionNamed(name) : undefined;
    let bytes = this.contents(section);
    // Few sections are compressed, and loading zlib would slow every start.
    if (section && section.flags & SECTION_IS_COMPRESSED)
      bytes = process.getBuiltinModule('node:zlib').inflateSync(bytes.subarray(COMPRESSION_HEADER_SIZE));
    const relocations = this.sectionNamed(`.rela${name}`);
    if (section && relocations && this.type === 'relocatable') this.relocate(bytes, relocations);
    return bytes;
  }

  private relocate(bytes: Buffer, relocations: Section): void {
    const symbols = new Cursor(this.contents(this.sections[relocations.link]));
    for (const entry of records(this.contents(relocations), RELOCATION_SIZE)) {
      const offset = entry.unsigned(8);
      const width = ABSOLUTE_RELOCATIONS[this.machine][entry.unsigned(4)];
      symbols.offset = entry.unsigned(4) * SYMBOL_SIZE + 8;
      const value = symbols.unsigned(8) + entry.bytes.readInt32LE(entry.offset);
      if (width) bytes.fill(0, offset, offset + width).writeUInt32LE(value >>> 0, offset);
    }
  }

  private read(offset: number, size: number): Buffer {
    return readRange(this.path, offset, size);
  }

  private headerField(offset: number, size: number): number {
    return new Cursor(this.header, offset).unsigned(size);
  }

  private contents(section: Section | undefined): Buffer {
    return section && section.type !== SECTION.noBits ? this.read(section.offset, section.size) : Buffer.alloc(0);
  }

  private sectionNamed(name: string): Section | undefined {
    // Type units have sections of the same name, in groups that come before the file's own.
    return this.sections.findLast((section) => section.name === name);
  }

  private sectionOfType(type: number): Section | undefined {
    return this.sections.find((section) => section.type === type);
  }

  private dynamicValues(tag: number): number[] {
    return records(this.contents(this.sectionOfType(SECTION.dynamic)), 16)
      .filter((entry) => entry.unsigned(8) === tag)
      .map((entry) => entry.unsigned(8));
  }

  private readSections(): Section[] {
    const start = this.headerField(40, 8);
    if (this.machine === 'other' || start === 0) return [];
    const readHeaders = (count: number): (Omit<Section, 'name'> & { nameOffset: number })[] =>
      records(this.read(start, count * SECTION_HEADER_SIZE), SECTION_HEADER_SIZE).map((entry) => ({
        nameOffset: entry.unsigned(4),
        type: entry.unsigned(4),
        flags: entry.unsigned(8),
        address: entry.unsigned(8),
        offset: entry.unsigned(8),
        size: entry.unsigned(8),
        link: entry.unsigned(4),
      }));
    // Numbers too large for the file's header are kept in that of section 0.
    const headers = readHeaders(this.headerField(60, 2) || (readHeaders(1)[0]?.size ?? 0));
    const namesIndex = this.headerField(62, 2);
    const table = headers[namesIndex === INDEX.extended ? (headers[0]?.link ?? 0) : namesIndex];
    const names = this.read(table?.offset ?? 0, table?.size ?? 0);
    return headers.map(({ nameOffset, ...header }) => ({ name: stringAt(names, nameOffset), ...header }));
  }

  private readSymbols(table: Section | undefined): ElfSymbol[] {
    const names = this.contents(table && this.sections[table.link]);
    return records(this.contents(table), SYMBOL_SIZE)
      .map((entry): ElfSymbol => {
        const name = stringAt(names, entry.unsigned(4));
        const info = entry.byte();
        const section = entry.skip(1).unsigned(2);
        return {
          name: name.includes('@') ? name.slice(0, name.indexOf('@')) : name,
          state: section === INDEX.undefined ? 'undefined' : section === INDEX.common ? 'common' : 'defined',
          binding: BINDINGS[info >> 4] ?? 'global',
          type: SYMBOL_TYPES[info & 0xf] ?? 'other',
          address: entry.unsigned(8),
          size: entry.unsigned(8),
        };
      })
      .filter((symbol) => symbol.name !== '');
  }
}

/** Undefined if the file is not ELF. Throws if it cannot be read. */
export function readElf(path: string): Elf | undefined {
  const header = readRange(path, 0, HEADER_SIZE);
  return header.length === HEADER_SIZE && header.readUInt32LE(0) === MAGIC ? new Elf(path, header) : undefined;
}
