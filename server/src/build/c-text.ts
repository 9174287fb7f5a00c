// Guesses from a source's text. They only choose what to try: symbol tables and the linker have the last word.
import { textOf, unique } from './files';

const MAX_FILE_NAMES = 100;

const escaped = (name: string): string => name.replace(/\W/g, '\\$&');

export function wordsIn(text: string): Set<string> {
  return new Set(text.match(/[A-Za-z_$][\w$]*/g));
}

export function includesIn(text: string): { name: string; isQuoted: boolean }[] {
  const found = text.matchAll(/^\uFEFF?[ \t]*#[ \t]*include[ \t]*(["<])([^">\n]+)[">]/gm);
  return [...found].map(([, opener, name = '']) => ({ name, isQuoted: opener === '"' }));
}

/** The string literals that could be the names of files. */
export function fileNamesIn(text: string): string[] {
  const literals = text.replace(/^[ \t]*#[ \t]*include.*/gm, '').matchAll(/"([\w./-]{2,200})"/g);
  return unique(Array.from(literals, ([, name = '']) => name)).slice(0, MAX_FILE_NAMES);
}

/** Definitions start at the margin, and unlike prototypes do not end in ");". */
export function seemsToDefine(text: string, name: string): boolean {
  return new RegExp(
    String.raw`^(?!extern [^"]|static\b|[\s#/*])[^\n(=]*\b${escaped(name)}\b(?![^\n{=]*\)\s*;)`,
    'm',
  ).test(text);
}

/** Those of the names that one of the files defines as an `inline` function. */
export function inlineAmong(names: string[], files: string[]): string[] {
  if (names.length === 0) return [];
  const text = files.map(textOf).join('\n');
  if (!text.includes('inline')) return [];
  return names.filter((name) => {
    const definition = String.raw`(?:inline(?:__)?|INLINE)\b[^;{}#]{0,200}\b${escaped(name)}\s*\([^;{}]*\{`;
    return new RegExp(definition).test(text);
  });
}

export function seemsToBeFunction(text: string, name: string): boolean {
  return new RegExp(String.raw`\b${escaped(name)}\s*\(`).test(text);
}
