import { KINDS, type Kind, type Location, type Notice } from '../model';
import { malformed, parseContract, partsOf, type Contract, type Malformed } from './contracts';
import { definitionsIn, type Definition, type SourceFunction } from './definitions';
import { withSyntaxTree } from './parser';
import { withRegion, type Region } from './regions';
import type { SourceText, Span } from './source-text';

const MARKER = 'ordeal:';
const DIRECTIVE = /^([ \t/*!]*)(ordeal:(.*?))[ \t]*(?:\*+\/)?\r?$/gm;

export interface Ignore {
  kind: Kind;
  /** The line that it excuses. */
  line: number;
  reason: string;
  /** Of the comment. */
  location: Location;
}

export interface StatedContract {
  contract: Contract;
  function: SourceFunction;
  /** Of the comment. */
  location: Location;
}

export interface Annotations {
  ignores: Ignore[];
  contracts: StatedContract[];
  /** One `bad-comment` for each comment that has no effect. */
  notices: Notice[];
}

interface Directive {
  text: string;
  location: Location;
  /** The line of code that it stands beside or above. */
  line: number;
  /** The function that it stands above. */
  function?: SourceFunction;
}

function readDirectives(region: Region): { directives: Directive[]; globals: Set<string> } {
  const { source, root } = region;
  const comments = root.descendantsOfType('comment');
  const definitions = definitionsIn(region);
  const code = blankOut(source.text.slice(region.start, region.start + root.endIndex), comments);
  const directives = comments.flatMap((comment) => {
    if (!comment.text.includes(MARKER)) return [];
    const { start } = region.spanOf(comment);
    const ownLine = source.lineOf(start);
    const followsCode = /\S/.test(code.slice(source.lineStart(ownLine) - region.start, comment.startIndex));
    const nextCode = comment.endIndex + Math.max(code.slice(comment.endIndex).search(/\S/), 0);
    const next = definitions.find(({ name }) => name.startIndex >= comment.endIndex);
    const isAbove = next && !followsCode && !/[;{}]/.test(code.slice(comment.endIndex, next.name.startIndex));
    return Array.from(comment.text.matchAll(DIRECTIVE), ({ index, 1: lead = '', 2: whole = '', 3: text = '' }) => ({
      text: text.trim(),
      location: source.locate({ start: start + index + lead.length, end: start + index + lead.length + whole.length }),
      line: followsCode ? ownLine : source.lineOf(region.start + nextCode),
      function: isAbove ? next.function : undefined,
    }));
  });
  return { directives, globals: namesOutside(definitions, code) };
}

function blankOut(text: string, parts: { startIndex: number; endIndex: number }[]): string {
  let result = '';
  for (const { startIndex, endIndex } of parts) {
    if (startIndex >= result.length) result += text.slice(result.length, startIndex).padEnd(endIndex - result.length);
  }
  return result + text.slice(result.length);
}

function namesOutside(definitions: Definition[], code: string): Set<string> {
  const insides = definitions.map(({ name, body }) => ({ startIndex: name.endIndex, endIndex: body.endIndex }));
  return new Set(blankOut(code, insides).match(/\w+/g));
}

function parseIgnore({ text, line, location }: Directive): Ignore[] | Malformed {
  const [, list = '', reason = ''] = /^ignore\s*([\w-]*(?:,[\w-]+)*)[\s:,]*(.*)$/.exec(text) ?? [];
  const ignores: Ignore[] = [];
  for (const word of list.split(',')) {
    const kind = KINDS.find((known) => known === word);
    if (!kind) return malformed(`Write it like "ignore leak REASON". The kinds are ${KINDS.join(', ')}.`);
    ignores.push({ kind, line, reason, location });
  }
  return ignores;
}

/** The variables that a C expression reads; undefined if it is not one. */
function variablesIn(expression: string): Promise<string[] | undefined> {
  return withSyntaxTree(`int x = (${expression});`, ({ rootNode }) => {
    const value = rootNode.firstChild?.childForFieldName('declarator')?.childForFieldName('value');
    if (rootNode.hasError || value?.text !== `(${expression})` || value.type !== 'parenthesized_expression') return;
    if (value.descendantsOfType(['assignment_expression', 'update_expression']).length > 0) return;
    return value
      .descendantsOfType('identifier')
      .filter(({ parent }) => parent?.type !== 'call_expression' && parent?.parent?.type !== 'sizeof_expression')
      .map(({ text }) => text);
  });
}

export async function checkContract(
  contract: Contract,
  { name, parameters }: SourceFunction,
  globals: Set<string>,
): Promise<Malformed | undefined> {
  const { parameters: needed, expressions } = partsOf(contract);
  const unknown = needed.filter((parameter) => !parameters.includes(parameter));
  for (const expression of expressions) {
    const variables = await variablesIn(expression);
    if (!variables) return malformed(`"${expression}" is not a C expression without side effects.`);
    // A name with a capital may well be a constant from a header.
    unknown.push(
      ...variables.filter((word) => !parameters.includes(word) && !globals.has(word) && !/[A-Z]/.test(word)),
    );
  }
  if (unknown.length === 0) return undefined;
  const choice = parameters.length > 0 ? `Its parameters are ${parameters.join(', ')}.` : 'It has none.';
  return malformed(`${name} has no parameter "${unknown[0]}". ${choice}`);
}

async function parseStated(directive: Directive, globals: Set<string>): Promise<StatedContract | Malformed> {
  const contract = parseContract(directive.text);
  if (contract.kind === 'malformed') return contract;
  if (!directive.function) return malformed(`"${contract.kind}" belongs just above the definition of a function.`);
  const problem = await checkContract(contract, directive.function, globals);
  return problem ?? { contract, function: directive.function, location: directive.location };
}

export function badComment(message: string, location: Location): Notice {
  return { code: 'bad-comment', message: `This comment has no effect. ${message}`, location };
}

/** Parses only the regions that hold the marker, so most files never load the parser. */
export async function readAnnotations(source: SourceText, regions: Span[]): Promise<Annotations> {
  const annotations: Annotations = { ignores: [], contracts: [], notices: [] };
  for (const span of regions.filter(({ start, end }) => source.text.slice(start, end).includes(MARKER))) {
    const { directives, globals } = await withRegion(source, span, readDirectives);
    for (const directive of directives) {
      const parsed = /^ignore\b/.test(directive.text) ? parseIgnore(directive) : await parseStated(directive, globals);
      if (Array.isArray(parsed)) annotations.ignores.push(...parsed);
      else if ('contract' in parsed) annotations.contracts.push(parsed);
      else annotations.notices.push(badComment(parsed.message, directive.location));
    }
  }
  return annotations;
}
