import type { Cursor } from '../cursor';
import { ADDRESS_SIZE, FORM } from './constants';

export interface Encoding {
  version: number;
  /** 4, or 8 in 64-bit DWARF. */
  offsetSize: number;
}

/** Reads the length and version with which units and line tables begin. */
export function readPreamble(cursor: Cursor): Encoding & { end: number } {
  const short = cursor.unsigned(4);
  const offsetSize = short === 0xffffffff ? 8 : 4;
  const length = offsetSize === 8 ? cursor.unsigned(8) : short;
  return { end: cursor.offset + length, offsetSize, version: cursor.unsigned(2) };
}

/**
 * Reads one value as it is stored: a number, an offset or an index. For an inline string or a block, that is the offset
 * at which it lies.
 */
export function readForm(cursor: Cursor, form: number, encoding: Encoding): number {
  const start = cursor.offset;
  switch (form) {
    case FORM.data1:
    case FORM.flag:
    case FORM.ref1:
    case FORM.strx1:
    case FORM.addrx1:
      return cursor.byte();
    case FORM.data2:
    case FORM.ref2:
    case FORM.strx2:
    case FORM.addrx2:
      return cursor.unsigned(2);
    case FORM.strx3:
    case FORM.addrx3:
      return cursor.unsigned(3);
    case FORM.data4:
    case FORM.ref4:
    case FORM.refSup4:
    case FORM.strx4:
    case FORM.addrx4:
      return cursor.unsigned(4);
    case FORM.addr:
    case FORM.data8:
    case FORM.ref8:
    case FORM.refSig8:
    case FORM.refSup8:
      return cursor.unsigned(8);
    case FORM.strp:
    case FORM.lineStrp:
    case FORM.secOffset:
    case FORM.strpSup:
    case FORM.gnuRefAlt:
    case FORM.gnuStrpAlt:
      return cursor.unsigned(encoding.offsetSize);
    case FORM.refAddr:
      return cursor.unsigned(encoding.version === 2 ? ADDRESS_SIZE : encoding.offsetSize);
    case FORM.udata:
    case FORM.refUdata:
    case FORM.strx:
    case FORM.addrx:
    case FORM.loclistx:
    case FORM.rnglistx:
      return cursor.uleb();
    case FORM.sdata:
      return cursor.sleb();
    case FORM.flagPresent:
      return 1;
    case FORM.indirect:
      return readForm(cursor, cursor.uleb(), encoding);
    case FORM.string:
      cursor.skipString();
      return start;
    default:
      cursor.skip(blockLength(cursor, form));
      return start;
  }
}

function blockLength(cursor: Cursor, form: number): number {
  switch (form) {
    case FORM.block1:
      return cursor.byte();
    case FORM.block2:
      return cursor.unsigned(2);
    case FORM.block4:
      return cursor.unsigned(4);
    case FORM.block:
    case FORM.exprloc:
      return cursor.uleb();
    case FORM.data16:
      return 16;
    default:
      throw new RangeError(`Unknown DWARF form ${form}`);
  }
}
