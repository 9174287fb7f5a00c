// Users' text stays text: nothing in it may move the cursor, change colours or reorder a line.

/** Control characters, line and paragraph separators, and the marks that change the direction of writing. */
const UNPRINTABLE = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;

function hex(character: string, digits: number): string {
  return character.charCodeAt(0).toString(16).padStart(digits, '0');
}

/** One line, in which everything unprintable, line breaks included, is spelled out as in C. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (found) => (found < '\x80' ? `\\x${hex(found, 2)}` : `\\u${hex(found, 4)}`));
}

/** A program's or a tool's output, in which tabs and line breaks stay. */
export function printableOutput(text: string): string {
  return text.replaceAll('\r\n', '\n').replace(/[^\t\n]+/g, printable);
}

/** JSON that is safe on a terminal too: `JSON.stringify` lets DEL, the C1 controls and direction marks through. */
export function printableJson(value: unknown): string {
  const json = JSON.stringify(value, undefined, 2);
  return `${json.replace(UNPRINTABLE, (found) => (found === '\n' ? found : `\\u${hex(found, 4)}`))}\n`;
}
