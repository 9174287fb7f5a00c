import { AddressMap, type AddressRange } from './address-map';
import { ATTRIBUTE, TAG } from './dwarf/constants';
import { DebugInfo } from './dwarf/debug-info';
import type { Entry } from './dwarf/entry';
import type { SourcePosition } from './dwarf/line-table';
import { rangesOf } from './dwarf/ranges';
import { typeOf } from './dwarf/types';
import type { CompilationUnit } from './dwarf/unit';
import { readElf, type Elf, type ElfSymbol } from './elf';

export interface Place extends SourcePosition {
  function?: string;
  /** Undefined without debug information. */
  returnsPointer?: boolean;
  /** Where `function` was called, if the compiler inlined it. */
  inlinedAt?: Place;
}

type EntryMap = AddressMap<AddressRange & { entry: Entry }>;

function mapEntries(entries: Entry[]): EntryMap {
  return new AddressMap(entries.flatMap((entry) => rangesOf(entry).map((range) => ({ ...range, entry }))));
}

/** The inlined calls within `scope` that hold the address, outermost first. */
function inlinedCalls(scope: Entry, address: number): Entry[] {
  const inner = scope
    .children(TAG.inlinedSubroutine, TAG.lexicalBlock)
    .find((child) => rangesOf(child).some(({ start, end }) => start <= address && address < end));
  if (!inner) return [];
  return [...(inner.tag === TAG.inlinedSubroutine ? [inner] : []), ...inlinedCalls(inner, address)];
}

function describeFunction(entry: Entry): Place {
  return { function: entry.name, returnsPointer: typeOf(entry).kind === 'pointer' };
}

/** Turns the link-time addresses of one executable or shared library into source positions and names. */
export class Symbolizer {
  readonly hasDebugInfo: boolean;
  private readonly elf: Elf | undefined;
  private readonly places = new Map<number, Place | undefined>();
  private readonly functions = new Map<CompilationUnit, EntryMap>();
  private units?: EntryMap;
  private symbols?: AddressMap<AddressRange & { symbol: ElfSymbol }>;

  constructor(path: string) {
    this.elf = readElf(path);
    this.hasDebugInfo = ['.debug_info', '.debug_line'].every((name) => this.elf?.hasDebugSection(name));
  }

  /** For a return address, ask for the byte before it. */
  locate(address: number): Place | undefined {
    if (this.places.has(address)) return this.places.get(address);
    let place = this.hasDebugInfo ? this.locateUnlessDamaged(address) : undefined;
    const symbol = place?.function === undefined ? this.symbolAt(address) : undefined;
    if (symbol?.type === 'function') place = { ...place, function: symbol.name };
    this.places.set(address, place);
    return place;
  }

  /** The function or global variable that holds the address. */
  symbolAt(address: number): ElfSymbol | undefined {
    this.symbols ??= new AddressMap(
      (this.elf?.symbols ?? [])
        .filter(({ state, type }) => state === 'defined' && (type === 'function' || type === 'object'))
        .map((symbol) => ({ start: symbol.address, end: symbol.address + symbol.size, symbol })),
    );
    return this.symbols.find(address)?.symbol;
  }

  private locateUnlessDamaged(address: number): Place | undefined {
    try {
      return this.locateInDebugInfo(address);
    } catch (error) {
      if (error instanceof RangeError) return undefined;
      throw error;
    }
  }

  private locateInDebugInfo(address: number): Place | undefined {
    this.units ??= mapEntries(this.elf ? new DebugInfo(this.elf).units.map((unit) => unit.root) : []);
    const unit = this.units.find(address)?.entry.unit;
    if (!unit) return undefined;
    const position = unit.lines?.find(address);
    const outermost = this.functionsOf(unit).find(address)?.entry;
    if (!outermost) return position;
    let place = describeFunction(outermost);
    for (const call of inlinedCalls(outermost, address)) {
      const inlinedAt: Place = {
        ...place,
        path: unit.lines?.path(call.number(ATTRIBUTE.callFile)),
        line: call.number(ATTRIBUTE.callLine),
        column: call.number(ATTRIBUTE.callColumn),
      };
      place = { ...describeFunction(call), inlinedAt };
    }
    return { ...place, ...position };
  }

  private functionsOf(unit: CompilationUnit): EntryMap {
    let functions = this.functions.get(unit);
    if (!functions) this.functions.set(unit, (functions = mapEntries(unit.root.children(TAG.subprogram))));
    return functions;
  }
}
