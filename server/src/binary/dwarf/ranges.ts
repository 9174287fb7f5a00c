import type { AddressRange } from '../address-map';
import { Cursor } from '../cursor';
import { ADDRESS_SIZE, ATTRIBUTE, FORM } from './constants';
import type { Entry } from './entry';
import type { CompilationUnit } from './unit';

const LIST_ITEM = {
  end: 0,
  indexedBase: 1,
  indexedStartAndEnd: 2,
  indexedStartAndLength: 3,
  offsets: 4,
  base: 5,
  startAndEnd: 6,
  startAndLength: 7,
};
const NEW_BASE = 2 ** 64;

/** The code that an entry covers. */
export function rangesOf(entry: Entry): AddressRange[] {
  const { unit } = entry;
  const list = entry.number(ATTRIBUTE.ranges);
  if (list === undefined) {
    const start = entry.address(ATTRIBUTE.lowPc);
    if (start === undefined) return [];
    return [{ start, end: entry.address(ATTRIBUTE.highPc) ?? start + (entry.number(ATTRIBUTE.highPc) ?? 0) }];
  }
  const base = unit.root.address(ATTRIBUTE.lowPc) ?? 0;
  if (unit.version < 5) return readPairs(new Cursor(unit.debug.section('ranges'), list), base);
  const offset =
    entry.form(ATTRIBUTE.ranges) === FORM.rnglistx
      ? (unit.root.number(ATTRIBUTE.rangeListsBase) ?? 0) +
        unit.indexed('rnglists', ATTRIBUTE.rangeListsBase, list, unit.offsetSize)
      : list;
  return readList(new Cursor(unit.debug.section('rnglists'), offset), base, unit);
}

function readPairs(cursor: Cursor, base: number): AddressRange[] {
  const ranges: AddressRange[] = [];
  for (;;) {
    const start = cursor.unsigned(ADDRESS_SIZE);
    const end = cursor.unsigned(ADDRESS_SIZE);
    if (start === 0 && end === 0) return ranges;
    if (start === NEW_BASE) base = end;
    else ranges.push({ start: base + start, end: base + end });
  }
}

function readList(cursor: Cursor, base: number, unit: CompilationUnit): AddressRange[] {
  const ranges: AddressRange[] = [];
  const direct = (): number => cursor.unsigned(ADDRESS_SIZE);
  const indexed = (): number => unit.indexedAddress(cursor.uleb());
  const withLength = (start: number): AddressRange => ({ start, end: start + cursor.uleb() });
  for (let item; (item = cursor.byte()) !== LIST_ITEM.end;) {
    if (item === LIST_ITEM.indexedBase) base = indexed();
    else if (item === LIST_ITEM.base) base = direct();
    else if (item === LIST_ITEM.indexedStartAndEnd) ranges.push({ start: indexed(), end: indexed() });
    else if (item === LIST_ITEM.indexedStartAndLength) ranges.push(withLength(indexed()));
    else if (item === LIST_ITEM.offsets) ranges.push({ start: base + cursor.uleb(), end: base + cursor.uleb() });
    else if (item === LIST_ITEM.startAndEnd) ranges.push({ start: direct(), end: direct() });
    else if (item === LIST_ITEM.startAndLength) ranges.push(withLength(direct()));
    else throw new RangeError(`Unknown DWARF range item ${item}`);
  }
  return ranges;
}
