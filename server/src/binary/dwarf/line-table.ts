import path from 'node:path';
import { AddressMap, lastAtOrBefore, type AddressRange } from '../address-map';
import { Cursor } from '../cursor';
import { ADDRESS_SIZE, ATTRIBUTE } from './constants';
import { readForm, readPreamble, type Encoding } from './forms';
import type { CompilationUnit } from './unit';

const OPCODE = {
  extended: 0,
  copy: 1,
  advanceAddress: 2,
  advanceLine: 3,
  setFile: 4,
  setColumn: 5,
  addConstant: 8,
  addFixed: 9,
};
const EXTENDED = { endSequence: 1, setAddress: 2 };
const CONTENT = { path: 1, folder: 2 };

/** Rows lie one after another in one array, as address, file, line and column. */
const ROW_WIDTH = 4;

interface PathEntry {
  name: string;
  folder: number;
}

interface Sequence extends AddressRange {
  firstRow: number;
  endRow: number;
}

export interface SourcePosition {
  /** Absolute. */
  path?: string;
  line?: number;
  /** In bytes, from 1. */
  column?: number;
}

/** A unit's map from addresses to source positions. The header is read at once, the rows on the first lookup. */
export class LineTable {
  private readonly program: { start: number; end: number };
  private readonly instructionSize: number;
  private readonly lineBase: number;
  private readonly lineRange: number;
  private readonly operandCounts: number[];
  private readonly folders: PathEntry[];
  private readonly files: PathEntry[];
  private readonly paths: string[] = [];
  private rows = new Float64Array(1024);
  private sequences?: AddressMap<Sequence>;

  constructor(
    private readonly unit: CompilationUnit,
    offset: number,
  ) {
    const cursor = new Cursor(unit.debug.section('line'), offset);
    const encoding = readPreamble(cursor);
    if (encoding.version >= 5) cursor.skip(2);
    this.program = { start: cursor.unsigned(encoding.offsetSize) + cursor.offset, end: encoding.end };
    this.instructionSize = cursor.byte();
    cursor.skip(encoding.version >= 4 ? 2 : 1);
    this.lineBase = (cursor.byte() << 24) >> 24;
    this.lineRange = cursor.byte();
    this.operandCounts = Array.from({ length: cursor.byte() }, (_, opcode) => (opcode ? cursor.byte() : 0));
    this.folders = encoding.version >= 5 ? this.readPaths(cursor, encoding) : readOldPaths(cursor, false);
    this.files = encoding.version >= 5 ? this.readPaths(cursor, encoding) : readOldPaths(cursor, true);
  }

  /** The absolute path of the file that has this number. */
  path(index: number | undefined): string | undefined {
    const file = index === undefined ? undefined : this.files[index];
    if (index === undefined || !file?.name) return undefined;
    const compilationFolder = this.unit.root.string(ATTRIBUTE.compilationFolder) ?? '';
    const folder = file.folder === 0 && compilationFolder ? '' : (this.folders[file.folder]?.name ?? '');
    return (this.paths[index] ??= path.resolve('/', compilationFolder, folder, file.name));
  }

  find(address: number): SourcePosition | undefined {
    const sequence = (this.sequences ??= this.readRows()).find(address);
    if (!sequence) return undefined;
    const { rows } = this;
    let row = lastAtOrBefore(address, sequence.firstRow, sequence.endRow, (index) => rows[index * ROW_WIDTH]!);
    // Clang gives line 0 to code that it made up. Like gdb, count that towards the line before.
    while (row > sequence.firstRow && rows[row * ROW_WIDTH + 2] === 0) row--;
    const [, file, line, column] = rows.subarray(row * ROW_WIDTH, (row + 1) * ROW_WIDTH);
    return line ? { path: this.path(file), line, column: column || undefined } : undefined;
  }

  private readPaths(cursor: Cursor, encoding: Encoding): PathEntry[] {
    const fields = Array.from({ length: cursor.byte() }, () => ({ content: cursor.uleb(), form: cursor.uleb() }));
    return Array.from({ length: Math.min(cursor.uleb(), cursor.bytes.length) }, () => {
      const entry = { name: '', folder: 0 };
      for (const { content, form } of fields) {
        const value = readForm(cursor, form, encoding);
        if (content === CONTENT.path) entry.name = this.unit.string(form, value, cursor.bytes) ?? '';
        if (content === CONTENT.folder) entry.folder = value;
      }
      return entry;
    });
  }

  private storeRow(row: number, address: number, file: number, line: number, column: number): void {
    const at = row * ROW_WIDTH;
    if (at === this.rows.length) {
      const full = this.rows;
      this.rows = new Float64Array(at * 2);
      this.rows.set(full);
    }
    this.rows[at] = address;
    this.rows[at + 1] = file;
    this.rows[at + 2] = line;
    this.rows[at + 3] = column;
  }

  private readRows(): AddressMap<Sequence> {
    const cursor = new Cursor(this.unit.debug.section('line'), this.program.start);
    const sequences: Sequence[] = [];
    let rowCount = 0;
    while (cursor.offset < this.program.end) {
      const sequence = this.readSequence(cursor, rowCount);
      if (sequence.endRow > rowCount) sequences.push(sequence);
      rowCount = sequence.endRow;
    }
    return new AddressMap(sequences);
  }

  private readSequence(cursor: Cursor, firstRow: number): Sequence {
    const { instructionSize, lineBase, lineRange, operandCounts } = this;
    const firstSpecial = operandCounts.length;
    let [row, address, file, line, column] = [firstRow, 0, 1, 1, 0];
    while (cursor.offset < this.program.end) {
      const opcode = cursor.byte();
      if (opcode >= firstSpecial) {
        address += Math.floor((opcode - firstSpecial) / lineRange) * instructionSize;
        line += lineBase + ((opcode - firstSpecial) % lineRange);
        this.storeRow(row++, address, file, line, column);
      } else if (opcode === OPCODE.extended) {
        const next = cursor.uleb() + cursor.offset;
        const extended = cursor.byte();
        if (extended === EXTENDED.setAddress) address = cursor.unsigned(ADDRESS_SIZE);
        cursor.offset = next;
        if (extended === EXTENDED.endSequence) break;
      } else if (opcode === OPCODE.setColumn) column = cursor.uleb();
      else if (opcode === OPCODE.copy) this.storeRow(row++, address, file, line, column);
      else if (opcode === OPCODE.advanceAddress) address += cursor.uleb() * instructionSize;
      else if (opcode === OPCODE.advanceLine) line += cursor.sleb();
      else if (opcode === OPCODE.setFile) file = cursor.uleb();
      else if (opcode === OPCODE.addConstant) address += Math.floor((255 - firstSpecial) / lineRange) * instructionSize;
      else if (opcode === OPCODE.addFixed) address += cursor.unsigned(2);
      else for (let operand = 0; operand < operandCounts[opcode]!; operand++) cursor.uleb();
    }
    return { start: this.rows[firstRow * ROW_WIDTH] ?? 0, end: address, firstRow, endRow: row };
  }
}

/** Before DWARF 5 the lists count from 1, and end with an empty name. */
function readOldPaths(cursor: Cursor, areFiles: boolean): PathEntry[] {
  const entries = [{ name: '', folder: 0 }];
  for (let name; (name = cursor.string());) {
    const [folder = 0] = areFiles ? [cursor.uleb(), cursor.uleb(), cursor.uleb()] : [];
    entries.push({ name, folder });
  }
  return entries;
}
