import type { Node } from 'web-tree-sitter';
import { withSyntaxTree } from './parser';
import type { SourceText, Span } from './source-text';

const MIN_REGION_LENGTH = 30_000;

/** A run of whole top-level definitions, parsed. The indexes of its nodes count from `start`. */
export class Region {
  constructor(
    readonly source: SourceText,
    readonly start: number,
    readonly root: Node,
  ) {}

  spanOf(node: Node): Span {
    return { start: this.start + node.startIndex, end: this.start + node.endIndex };
  }
}

/** Cuts a long file between functions, so that a question about one line never parses an amalgamation. */
export function splitIntoRegions({ text }: SourceText): Span[] {
  // Before a blank line or the head of another definition.
  const endOfFunction = /\n\}\r?\n(?=\r?\n|(?!else\b)\w+ [\w *]*\w\([^;{}]*\)\s*\{)/g;
  const regions: Span[] = [];
  let start = 0;
  do {
    endOfFunction.lastIndex = start + MIN_REGION_LENGTH;
    const end = endOfFunction.test(text) ? endOfFunction.lastIndex : text.length;
    regions.push({ start, end });
    start = end;
  } while (start < text.length);
  return regions;
}

export function withRegion<T>(source: SourceText, { start, end }: Span, use: (region: Region) => T): Promise<T> {
  // Compilers end a line at a lone carriage return; the grammar does not.
  const text = source.text.slice(start, end).replace(/\r(?!\n)/g, '\n');
  return withSyntaxTree(text, (tree) => use(new Region(source, start, tree.rootNode)));
}
