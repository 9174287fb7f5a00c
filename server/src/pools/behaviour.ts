// Tells whether a function hands out pieces of memory that it keeps, and what its contract would be.
// A false alarm is worse than a miss, so the shape of its code and the words in it must both agree.
import type { Node } from 'web-tree-sitter';
import { declaratorChain, definitionsIn, type Definition } from '../source/definitions';
import { withRegion, type Region } from '../source/regions';
import { SourceText } from '../source/source-text';
import { ALLOCATOR_WORDS, FREE_LIST_WORDS } from './candidates';
import { assignmentsIn, localsOf, rootOf, shapeOf, withoutCasts, type Assignment } from './shape';

export interface SubAllocator {
  name: string;
  /** Of its name, counted in the text that was given. */
  line: number;
  contract: string;
}

const NOT_ALLOCATING = /re_?alloc|de_?alloc|resize|dup\b|intern|find|lookup/i;
const CONTAINER_WORDS =
  /read|pars|peek|skip|consum|input|stream|pack|msg|vec|arr|buf|str|queue|ring|list|iter|emit|put|append/i;
const TAKING_WORDS = /get|take|acquire|obtain|new|create|make|borrow/i;
const SIZE_MEMBER = /\b\w*(?:block|slot|elem|item|obj|chunk|cell|node)\w*_?(?:size|sz)\b/i;
const GIVING_UP = /^\w*(assert|abort|exit|die|fatal|panic|longjmp)/i;
/** Macros and functions whose results are their arguments, a little changed. */
const KEEPS_ORIGIN = /^(?!.*ALLOC)[A-Z_\d]+$|[Aa]lign(?!.*lloc)|round|^memset$/;
const PLACES = ['identifier', 'field_expression', 'subscript_expression', 'pointer_expression'];

const spelling = (node: Node): string => withoutCasts(node).text.replace(/\s/g, '');

/** Everything that a value is computed from, through the function's local variables. */
class Origins {
  /** Variables, members and elements, as they are spelt. */
  readonly places = new Set<string>();
  readonly calls = new Set<string>();
  isOffset = false;

  constructor(
    private readonly localAssignments: Assignment[],
    values: Node[],
  ) {
    for (const value of values) this.follow(value);
  }

  private follow(node: Node): void {
    const callee = node.type === 'call_expression' ? node.firstChild?.text : undefined;
    if (callee !== undefined && !KEEPS_ORIGIN.test(callee)) {
      this.calls.add(callee);
      return;
    }
    const operator = node.childForFieldName('operator')?.text;
    if (node.type === 'binary_expression' && (operator === '+' || operator === '-')) this.isOffset = true;
    if (operator === '&' && node.lastChild?.type === 'subscript_expression') this.isOffset = true;
    const place = PLACES.includes(node.type) ? spelling(node) : undefined;
    if (node.type === 'sizeof_expression' || (place && this.places.has(place))) return;
    if (place) this.places.add(place);
    for (const { place: target, value } of this.localAssignments)
      if (value && target.text === place) this.follow(value);
    for (const child of node.namedChildren) this.follow(child);
  }
}

class Behaviour {
  private readonly name: string;
  private readonly locals: Map<string, string>;
  private readonly local: Assignment[];
  private readonly lasting: Assignment[];
  private readonly returns: Node[];
  private readonly result: Origins;
  /** Its integer parameters. */
  private readonly amounts: string[];
  /** What its result points to. */
  private readonly type: string;

  constructor(private readonly definition: Definition) {
    const { body, parameters, function: defined } = definition;
    const assignments = assignmentsIn(body);
    const isLocal = ({ place }: Assignment): boolean => place.type === 'identifier' && this.locals.has(place.text);
    this.name = defined.name;
    this.locals = localsOf(definition);
    this.local = assignments.filter(isLocal);
    this.lasting = assignments.filter((one) => !isLocal(one) && one.place.parent?.type !== 'init_declarator');
    this.returns = body.descendantsOfType('return_statement').flatMap(({ firstNamedChild }) => firstNamedChild ?? []);
    this.result = this.originsOf(...this.returns);
    this.amounts = defined.parameters.filter(
      (name, at) =>
        !/[*[]/.test(parameters[at]!.text) &&
        !/align|flag|zero/i.test(name) &&
        /size|int|long|unsigned|\d/i.test(this.locals.get(name) ?? ''),
    );
    this.type = body.parent?.childForFieldName('type')?.text ?? 'void';
  }

  /** The size in its contract, if it is a sub-allocator. */
  size(fileText: string, pool: string | undefined): string | undefined {
    const head = this.definition.body.parent?.text.split('(')[0] ?? '';
    const stars = declaratorChain(this.definition.body.parent).filter(({ type }) => type === 'pointer_declarator');
    if (NOT_ALLOCATING.test(this.name) || /\bconst\b/.test(head) || stars.length !== 1) return undefined;
    if (/\brealloc\s*\(|UNPOISON/i.test(this.definition.body.text)) return undefined;
    const advance = this.advance();
    const isBytes = /void|char|8|byte/i.test(this.type);
    if (advance.length > 0) return [...advance, ...(isBytes ? [] : [`sizeof(${this.type})`])].join(' * ');
    if (!this.popsFreeList() && !this.picksSlot() && !this.delegates(fileText)) return undefined;
    const asked = this.amounts.filter(
      (name) => this.amounts.length === 1 || /size|len|bytes|amount|^n$|count/i.test(name),
    );
    if (!isBytes) return `sizeof(${this.type})`;
    const member = pool && SIZE_MEMBER.exec(fileText.match(/(?<=->)\w+/g)?.join(' ') ?? '')?.[0];
    return asked.join(' * ') || (member ? `${pool}->${member}` : this.sizeOfResult(fileText));
  }

  get clears(): boolean {
    return /\b(memset\s*\([^;]*,\s*0\s*,|bzero\s*\()/.test(this.definition.body.text);
  }

  givesUp(calls: Set<string>): boolean {
    return (
      [...calls].some((call) => GIVING_UP.test(call)) &&
      !this.returns.some(({ text }) => /\bNULL\b|^\W*0\W*$|\?/.test(text)) &&
      !this.popsFreeList()
    );
  }

  private originsOf(...values: Node[]): Origins {
    return new Origins(this.local, values);
  }

  private feedsResult({ place }: Assignment): boolean {
    return this.result.places.has(spelling(place));
  }

  /** The parameters by which it moves a cursor that its result depends on. */
  private advance(): string[] {
    const words = [this.name, this.definition.parameters[0]?.text].join(' ');
    const isNamedSo =
      ALLOCATOR_WORDS.test(words) || (this.type === 'void' && !CONTAINER_WORDS.test(words.replace(/struct/, '')));
    const moves = this.lasting.flatMap((one) => {
      const origins = one.value && this.feedsResult(one) ? this.originsOf(one.value) : undefined;
      const isMove =
        origins && (/^[+-]=/.test(one.operator) || (origins.isOffset && origins.places.has(spelling(one.place))));
      return isMove ? [origins] : [];
    });
    return isNamedSo ? this.amounts.filter((name) => moves.some(({ places }) => places.has(name))) : [];
  }

  /** It returns the head of a list, and makes the next one the head. */
  private popsFreeList(): boolean {
    return this.lasting.some((one) => {
      const next = one.value && withoutCasts(one.value);
      if (!next || one.operator !== '=' || !PLACES.includes(next.type) || !this.feedsResult(one)) return false;
      const isNamedSo = FREE_LIST_WORDS.test(one.place.text) || /alloc/i.test(this.name);
      return isNamedSo && this.originsOf(next).places.has(spelling(one.place));
    });
  }

  /** It returns a place within a table, and notes that this is taken. */
  private picksSlot(): boolean {
    const { places, calls, isOffset } = this.result;
    const table = [...places].filter((place) => !this.locals.has(place)).join(' ');
    const isPool = /pool|arena|slab/i.test(`${this.name} ${table}`) || FREE_LIST_WORDS.test(table);
    const isNamedSo = /alloc/i.test(this.name) || (isPool && TAKING_WORDS.test(this.name));
    const isFresh = [...calls].some((call) => /alloc|new|->|\./i.test(call));
    const isLasting = (place: Node): boolean =>
      !this.local.some(
        (one) => one.place.text === rootOf(place).variable && one.value && this.originsOf(one.value).calls.size > 0,
      );
    return isNamedSo && isOffset && !isFresh && table !== '' && this.lasting.some(({ place }) => isLasting(place));
  }

  /** It is named as an allocator, and leaves the work to a file that never calls another one. */
  private delegates(fileText: string): boolean {
    const { calls } = this.result;
    if (!/alloc/i.test(this.name) || this.type !== 'void' || this.amounts.length === 0 || calls.size === 0)
      return false;
    const isOwn = (name: string): boolean =>
      /^\w+$/.test(name) &&
      !/alloc/i.test(name) &&
      new RegExp(String.raw`\bstatic\b[^;{}()]*\b${name}\s*\(`).test(fileText);
    return [...calls].every(isOwn) && !/\b(?:m|c|re)alloc\s*\((?!\))|(?:->|\.)\w*alloc\w*\s*\(/i.test(fileText);
  }

  private sizeOfResult(fileText: string): string | undefined {
    const constant = /#\s*define\s+(\w*(?:BLOCK|SLOT|ELEM|ITEM|OBJ|CELL)\w*_(?:SIZE|BYTES))\b/.exec(fileText)?.[1];
    const declared = this.definition.body
      .descendantsOfType('declaration')
      .find((node) => node.text.includes('*') && this.result.places.has(/(\w+)\s*(=|;)/.exec(node.text)?.[1] ?? ''))
      ?.childForFieldName('type')?.text;
    return constant ?? (declared && !/void|char/.test(declared) ? `sizeof(${declared})` : 'SIZE');
  }
}

function subAllocatorsIn(region: Region, fileText: string): SubAllocator[] {
  return definitionsIn(region).flatMap((definition) => {
    const { name, location, poolParameter, calls } = shapeOf(region, definition);
    const behaviour = new Behaviour(definition);
    const size = behaviour.size(fileText, poolParameter);
    const words = [
      poolParameter && `from ${poolParameter}`,
      behaviour.clears && 'zeroed',
      behaviour.givesUp(calls) && 'unfailing',
    ];
    return size ? { name, line: location.line, contract: ['allocates', size, ...words].filter(Boolean).join(' ') } : [];
  });
}

/** `text` is one function of the file. */
export async function asSubAllocator(text: string, fileText: string): Promise<SubAllocator | undefined> {
  const source = new SourceText('', Buffer.from(text));
  return (await withRegion(source, { start: 0, end: text.length }, (region) => subAllocatorsIn(region, fileText)))[0];
}
