import type { Node } from 'web-tree-sitter';
import type { Bodies, Body } from './bodies';

/** The constants that a function compares its input with, and so the ones most likely to take it somewhere new. */
export interface Literals {
  characters: number[];
  words: Buffer[];
  numbers: number[];
}

const MAX_WORDS = 24;
const MAX_WORD_LENGTH = 32;
const ESCAPES: Record<string, string> = { a: '\x07', b: '\b', e: '\x1b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };
/** The literals in text that the grammar leaves unparsed, such as a macro's. */
const TOKEN = /'(?:\\.|[^'\\])+'|"(?:\\.|[^"\\])*"|\b\d[\w.]*/g;

function bytesOf(quoted: string): Buffer {
  const inner = Buffer.from(quoted.slice(quoted.search(/['"]/) + 1, -1)).toString('latin1');
  const unescaped = inner.replace(
    /\\(?:x([\da-f]+)|([0-7]{1,3})|(.))/gis,
    (_, hex?: string, octal?: string, letter?: string) =>
      letter ? (ESCAPES[letter] ?? letter) : String.fromCharCode(parseInt(hex ?? octal ?? '', hex ? 16 : 8) & 0xff),
  );
  return Buffer.from(unescaped, 'latin1');
}

/** The value of an integer literal; undefined for any other text. */
export function integerValue(text: string): number | undefined {
  const digits = /^\(?(0x[\da-f]+|0b[01]+|\d+)[ul]*\)?$/i.exec(text)?.[1];
  const value = digits === undefined ? NaN : Number(digits.replace(/^0(?=\d)/, '0o'));
  return Number.isSafeInteger(value) ? value : undefined;
}

function sortTokens(tokens: string[]): Literals {
  const distinct = [...new Set(tokens)];
  const quotedBy = (quote: string): Buffer[] => distinct.filter((token) => token.endsWith(quote)).map(bytesOf);
  return {
    characters: [...new Set(quotedBy("'").flatMap((bytes) => [...bytes]))],
    words: quotedBy('"')
      .filter(({ length }) => length > 0 && length <= MAX_WORD_LENGTH)
      .slice(0, MAX_WORDS),
    numbers: [...new Set(distinct.flatMap((token) => integerValue(token) ?? []))],
  };
}

/** Of the given functions, of the macros that they use, and of the preconditions. */
export function literalsOf(reachable: Body[], conditions: string[], { macros }: Bodies): Literals {
  const nodes: Node[] = reachable.flatMap(({ body }) =>
    body.descendantsOfType(['char_literal', 'string_literal', 'number_literal']),
  );
  const names = new Set([
    ...conditions.flatMap((condition) => condition.match(/\w+/g) ?? []),
    ...reachable.flatMap(({ occurrences }) => [...occurrences.keys()]),
  ]);
  const unparsed = [...conditions, ...[...names].flatMap((name) => macros.get(name) ?? [])];
  return sortTokens([...nodes.map(({ text }) => text), ...unparsed.flatMap((text) => text.match(TOKEN) ?? [])]);
}
