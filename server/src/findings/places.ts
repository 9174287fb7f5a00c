// Turns addresses into places in the user's source. Each address is looked up once.
import path from 'node:path';
import { Symbolizer, type Place } from '../binary/symbolizer';
import { isWithin } from '../build/files';
import type { Build } from '../build/types';
import type { CodeAddress, Stack } from '../engine/types';
import type { Frame } from '../model';
import { columnWithoutHooks } from '../pools/hooks';
import type { Sources } from '../source/sources';

export interface Spot {
  frame: Frame;
  /** As the compiler counts. */
  byteColumn?: number;
}

export class Places {
  private readonly symbolizers = new Map<string, Symbolizer>();
  private readonly stacks = new WeakMap<Stack, Spot[]>();

  constructor(
    private readonly workspace: string,
    private readonly build: Pick<Build, 'sourcePath' | 'tree' | 'hooksIn'>,
    private readonly sources: Sources,
  ) {}

  symbolizer(file: string): Symbolizer {
    let symbolizer = this.symbolizers.get(file);
    if (!symbolizer) this.symbolizers.set(file, (symbolizer = new Symbolizer(file)));
    return symbolizer;
  }

  /** The frames in the user's own code, innermost first. */
  spots(stack: Stack | undefined): Spot[] {
    if (!stack) return [];
    let spots = this.stacks.get(stack);
    if (!spots) this.stacks.set(stack, (spots = this.spotsOf(stack.addresses)));
    return spots;
  }

  frames(stack: Stack | undefined): Frame[] {
    return this.spots(stack).map(({ frame }) => frame);
  }

  /** The stack from the last holder of a block on. `returns` frames left it in the return register, perhaps by chance. */
  holderSpots(stack: Stack | undefined, returns: number): Spot[] {
    const addresses = stack?.addresses ?? [];
    let holder = 0;
    while (
      holder < Math.min(returns, addresses.length - 1) &&
      this.placeOf(addresses[holder]!)?.returnsPointer !== false
    )
      holder++;
    // A generated driver may have been the last to hold it.
    const spots = this.spotsOf(addresses.slice(holder));
    return spots.length > 0 ? spots : this.spots(stack).slice(-1);
  }

  /** Every function of the stack, the user's or not. */
  functions(stack: Stack): string[] {
    return stack.addresses.flatMap((address) => inlinedChain(this.placeOf(address)).flatMap((at) => at.function ?? []));
  }

  private placeOf({ module, offset }: CodeAddress): Place | undefined {
    return this.symbolizer(module.path).locate(offset - 1);
  }

  private spotsOf(addresses: CodeAddress[]): Spot[] {
    const inSource = addresses.flatMap((address) =>
      inlinedChain(this.placeOf(address)).flatMap((at) => this.spotAt(at)),
    );
    if (inSource.length > 0) return inSource;
    return addresses
      .map((address) => ({ file: this.shortPath(address.module.path), line: 0, function: this.nameOf(address) }))
      .filter((frame) => frame.function !== '_start')
      .map((frame) => ({ frame }));
  }

  private spotAt({ path: debugPath, line, column: counted, function: name = '?' }: Place): Spot[] {
    const file = debugPath && line ? this.build.sourcePath(debugPath) : undefined;
    if (file === undefined || !line) return [];
    const column = columnWithoutHooks(this.build.hooksIn(file), line, counted);
    if (column === undefined) return [];
    const frame: Frame = { file, line, function: name };
    if (column) frame.column = this.sources.get(file)?.utf16Column(line, column) ?? column;
    return [{ frame, byteColumn: column }];
  }

  private nameOf(address: CodeAddress): string {
    return this.placeOf(address)?.function ?? `+0x${address.offset.toString(16)}`;
  }

  private shortPath(file: string): string {
    const home = [this.build.tree, this.workspace].find((folder) => isWithin(folder, file));
    return this.build.sourcePath(file) ?? (home ? path.relative(home, file) : file);
  }
}

function inlinedChain(place: Place | undefined): Place[] {
  return place ? [place, ...inlinedChain(place.inlinedAt)] : [];
}
