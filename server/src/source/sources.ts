import fs from 'node:fs';
import path from 'node:path';
import type { Kind, Location, Unsaved } from '../model';
import { readAnnotations, type Annotations } from './annotations';
import { definitionsIn, type SourceFunction } from './definitions';
import { findExpression, findLoopHeader, type Wanted } from './expressions';
import { splitIntoRegions, withRegion, type Region } from './regions';
import { SourceText, type Span } from './source-text';

/** One C file, and what its syntax says. The parser is loaded only by a question that needs it. */
export class SourceFile extends SourceText {
  private readonly regions: Span[] = splitIntoRegions(this);
  private readonly expressions = new Map<string, Promise<Location>>();
  #functions?: Promise<SourceFunction[]>;
  #annotations?: Promise<Annotations>;

  functions(): Promise<SourceFunction[]> {
    return (this.#functions ??= this.collect((region) => definitionsIn(region).map((found) => found.function)));
  }

  annotations(): Promise<Annotations> {
    return (this.#annotations ??= readAnnotations(this, this.regions));
  }

  async isIgnored(kind: Kind, line: number): Promise<boolean> {
    return (await this.annotations()).ignores.some((ignore) => ignore.kind === kind && ignore.line === line);
  }

  /** The call or memory access that debug information points at. The result always starts on `line`. */
  expressionAt(line: number, byteColumn: number | undefined, want: Wanted): Promise<Location> {
    const key = `${line} ${byteColumn} ${want}`;
    let location = this.expressions.get(key);
    if (!location) this.expressions.set(key, (location = this.findExpressionAt(line, byteColumn, want)));
    return location;
  }

  /** The header of the innermost loop that holds all of these lines. */
  async loopAround(lines: number[]): Promise<Location | undefined> {
    if (lines[0] === undefined) return undefined;
    const spans = lines.map((line) => this.lineSpan(line));
    const header = await this.withRegionAt(lines[0], (region) => findLoopHeader(region, spans));
    return header && this.locate(header);
  }

  /** Parses the whole file, a region at a time. */
  async collect<T>(read: (region: Region) => T[]): Promise<T[]> {
    return (await Promise.all(this.regions.map((span) => withRegion(this, span, read)))).flat();
  }

  private async findExpressionAt(line: number, byteColumn: number | undefined, want: Wanted): Promise<Location> {
    if (line < 1 || line > this.lines.length) return { file: this.file, line };
    // Clang counts the three bytes of a byte-order mark, and gcc does not.
    const shifts = line === 1 && this.hasByteOrderMark ? [0, 3] : [0];
    const offsets = byteColumn
      ? shifts.map((shift) => this.lineStart(line) + this.utf16Column(line, byteColumn - shift) - 1)
      : [];
    return this.locate(await this.withRegionAt(line, (at) => findExpression(at, this.lineSpan(line), offsets, want)));
  }

  private withRegionAt<T>(line: number, use: (region: Region) => T): Promise<T> {
    const offset = this.lineStart(line);
    return withRegion(this, this.regions.findLast(({ start }) => start <= offset) ?? { start: 0, end: 0 }, use);
  }
}

/** The workspace's files as one run sees them: each is read once, and unsaved text stands in for the disk. */
export class Sources {
  private readonly files = new Map<string, SourceFile | undefined>();

  constructor(
    private readonly workspace: string,
    private readonly unsaved?: Unsaved,
  ) {}

  /** `file` is relative to the workspace. Undefined if it cannot be read. */
  get(file: string): SourceFile | undefined {
    if (!this.files.has(file)) {
      const bytes = this.read(file);
      this.files.set(file, bytes && new SourceFile(file, bytes));
    }
    return this.files.get(file);
  }

  private read(file: string): Buffer | undefined {
    const text = this.unsaved?.get(file);
    if (text !== undefined) return Buffer.from(text);
    try {
      return fs.readFileSync(path.resolve(this.workspace, file));
    } catch {
      return undefined;
    }
  }
}
