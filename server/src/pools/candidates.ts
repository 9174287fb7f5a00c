// Picks out, by their text alone, the few functions that are worth parsing to see whether they are sub-allocators.

/** A function's definition, and the line on which it starts. */
export interface Candidate {
  text: string;
  line: number;
}

export const ALLOCATOR_WORDS = /alloc|arena|pool|slab|bump/i;
export const FREE_LIST_WORDS = /free|avail|unused|spare|recycl|vacant/i;

const POINTER_FUNCTION = /\*\s*(\w+)\s*\([^(){};]*\)\s*\{/g;
const NOT_CODE = /\/\/.*|\/\*[^]*?(?:\*\/|$)|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'/g;
const MAX_BODY_LENGTH = 10_000;
const MAX_HEAD_LENGTH = 200;

function bodyAt(text: string, brace: number): string {
  const tokens = new RegExp(`${NOT_CODE.source}|[{}]`, 'g');
  const rest = text.slice(brace, brace + MAX_BODY_LENGTH);
  let depth = 0;
  for (const { 0: token, index } of rest.matchAll(tokens)) {
    depth += token === '{' ? 1 : token === '}' ? -1 : 0;
    if (depth === 0) return rest.slice(0, index + 1);
  }
  return '';
}

function isPromising(name: string, head: string, body: string): boolean {
  if (ALLOCATOR_WORDS.test(name) || (ALLOCATOR_WORDS.test(head) && /[+-]=/.test(body))) return true;
  const advances =
    /[+-]=|=[^;=]*\+/.test(body) &&
    /\bvoid\s*\*\s*\w+\s*\([^)]*\b(\w*size\w*|ptrdiff_t|int|unsigned|long|u\w*\d\d\w*)\b/.test(head);
  const keepsStock = new RegExp(
    String.raw`(?:${FREE_LIST_WORDS.source})\w*\s*(?:\[[^\]]*\]\s*)?(?:=[^=]|--)|--[\w>.-]*free|(?:pool|arena|slab)\w*\s*[[+]`,
    'i',
  );
  return advances || keepsStock.test(body);
}

export function candidatesIn(text: string): Candidate[] {
  const candidates: Candidate[] = [];
  let [line, counted] = [1, 0];
  for (const { 0: signature, 1: name = '', index } of text.matchAll(POINTER_FUNCTION)) {
    const before = text.slice(Math.max(index - MAX_HEAD_LENGTH, 0), index);
    // The type is at most a line of words, and perhaps a line of them above it.
    const type = /(?:^[\w \t]*\w[ \t]*\r?\n)?^[\w \t*]*(?![^])/m.exec(before)?.[0];
    const head = `${type ?? ''}${signature.slice(0, -1)}`;
    const body = type === undefined ? '' : bodyAt(text, index + signature.length - 1);
    if (!body.includes('return') || !isPromising(name, head, body.replace(NOT_CODE, ' '))) continue;
    const start = index - (type?.length ?? 0);
    line += text.slice(counted, start).match(/\r\n|\r|\n/g)?.length ?? 0;
    counted = start;
    candidates.push({ text: head + body, line });
  }
  return candidates;
}
