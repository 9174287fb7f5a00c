import { Cursor, stringAt } from '../cursor';
import { ADDRESS_SIZE, ATTRIBUTE, FORM } from './constants';
import type { DebugInfo } from './debug-info';
import { Entry, type Abbreviation } from './entry';
import { readForm, readPreamble, type Encoding } from './forms';
import { LineTable } from './line-table';

const UNIT_TYPE = { type: 2, skeleton: 4, splitCompile: 5, splitType: 6 };

/** The debug information of one source file. Only its header is read until more is asked for. */
export class CompilationUnit implements Encoding {
  readonly start: number;
  readonly end: number;
  readonly version: number;
  readonly offsetSize: number;
  readonly bytes: Buffer;
  private readonly rootOffset: number;
  private readonly unreadAbbreviations: Cursor;
  private readonly abbreviations: Abbreviation[] = [];
  #root?: Entry;
  #lines?: LineTable;

  constructor(
    readonly debug: DebugInfo,
    header: Cursor,
  ) {
    this.bytes = header.bytes;
    this.start = header.offset;
    ({ end: this.end, version: this.version, offsetSize: this.offsetSize } = readPreamble(header));
    const type = this.version >= 5 ? header.unsigned(2) & 0xff : undefined;
    this.unreadAbbreviations = new Cursor(debug.section('abbrev'), header.unsigned(this.offsetSize));
    if (type === undefined) header.skip(1);
    if (type === UNIT_TYPE.skeleton || type === UNIT_TYPE.splitCompile) header.skip(8);
    if (type === UNIT_TYPE.type || type === UNIT_TYPE.splitType) header.skip(8 + this.offsetSize);
    this.rootOffset = header.offset;
  }

  get root(): Entry {
    return (this.#root ??= new Entry(this, this.rootOffset));
  }

  get lines(): LineTable | undefined {
    const offset = this.root.number(ATTRIBUTE.lineTable);
    return offset === undefined ? undefined : (this.#lines ??= new LineTable(this, offset));
  }

  /** The string that `readForm` gave `value` for, out of `bytes`. */
  string(form: number, value: number, bytes: Buffer): string | undefined {
    if (form === FORM.string) return stringAt(bytes, value);
    if (form === FORM.strp) return stringAt(this.debug.section('str'), value);
    if (form === FORM.lineStrp) return stringAt(this.debug.section('line_str'), value);
    if (form !== FORM.strx && (form < FORM.strx1 || form > FORM.strx4)) return undefined;
    const offset = this.indexed('str_offsets', ATTRIBUTE.stringOffsetsBase, value, this.offsetSize);
    return stringAt(this.debug.section('str'), offset);
  }

  indexedAddress(index: number): number {
    return this.indexed('addr', ATTRIBUTE.addressBase, index, ADDRESS_SIZE);
  }

  /** An item of this unit's share of a table, which starts where the root's attribute `base` says. */
  indexed(section: string, base: number, index: number, size: number): number {
    return new Cursor(this.debug.section(section), (this.root.number(base) ?? 0) + index * size).unsigned(size);
  }

  abbreviation(code: number): Abbreviation {
    let found: Abbreviation | undefined;
    while (!(found = this.abbreviations[code])) this.readAbbreviation();
    return found;
  }

  /** Moves past the rest of an entry whose code has been read, and past all that it contains. */
  skipEntry(cursor: Cursor, { attributes, hasChildren }: Abbreviation): void {
    for (const { name, form } of attributes) {
      if (form === FORM.implicitConst) continue;
      const value = readForm(cursor, form, this);
      if (name === ATTRIBUTE.sibling && form === FORM.ref4 && this.start + value >= cursor.offset) {
        cursor.offset = this.start + value;
        return;
      }
    }
    if (hasChildren) for (let code; (code = cursor.uleb());) this.skipEntry(cursor, this.abbreviation(code));
  }

  private readAbbreviation(): void {
    const cursor = this.unreadAbbreviations;
    const code = cursor.uleb();
    if (code === 0) throw new RangeError('Unknown DWARF abbreviation');
    const abbreviation: Abbreviation = { tag: cursor.uleb(), hasChildren: cursor.byte() !== 0, attributes: [] };
    for (;;) {
      const name = cursor.uleb();
      const form = cursor.uleb();
      if (name === 0) break;
      abbreviation.attributes.push({ name, form, constant: form === FORM.implicitConst ? cursor.sleb() : 0 });
    }
    this.abbreviations[code] = abbreviation;
  }
}
