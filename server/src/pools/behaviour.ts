// Tells whether a function hands out pieces of memory that it keeps, and what its contract would be.
// A false alarm is worse than a miss, so the shape of its code and the words in it must both agree.
import { definitionsIn, type Definition } from '../source/definitions';
import { withRegion, type Region } from '../source/regions';
import { SourceText } from '../source/source-text';
import { ALLOCATOR_WORDS, FREE_LIST_WORDS } from './candidates';
import { Flow, isOffset, PLACES, spelling, type Origins } from './origins';
import { shapeOf } from './shape';
import { withoutCasts, type Assignment } from './syntax';

export interface SubAllocator {
  name: string;
  /** Of its name, counted in the text that was given. */
  line: number;
  contract: string;
}

const NOT_ALLOCATING = /re_?alloc|de_?alloc|resize|dup\b|intern|find|lookup/i;
const CONTAINER_WORDS =
  /read|pars|peek|skip|consum|input|stream|pack|msg|vec|arr|buf|str(?!uct)|queue|ring|list|iter|emit|put|append/i;
const TAKING_WORDS = /get|take|acquire|obtain|new|create|make|borrow/i;
/** Its memory moves as it grows, is checked already, or may come from elsewhere in this build. */
const EXEMPT_BODY = /realloc\s*\(|grow_?(vec|arr|buf)|UNPOISON|^\s*#\s*else\b[^#]*alloc\s*\(/im;
const CALLS_AN_ALLOCATOR = /\b(?:m|c|re)alloc\s*\((?!\))|(?:->|\.)\w*alloc/i;
const CLEARS = /\b(memset\s*\([^;]*,\s*0\s*,|bzero\s*\()/;
const SIZE_MEMBER = /->(\w*(?:block|slot|elem|item|obj|chunk|cell|node)\w*?_?(?:size|sz))\b/i;
const SIZE_MACRO = /#\s*define\s+(\w*(?:BLOCK|SLOT|ELEM|ITEM|OBJ|CELL)\w*_(?:SIZE|BYTES))\b/;

class Behaviour {
  private readonly flow: Flow;
  private readonly name: string;
  private readonly result: Origins;
  /** Its integer parameters. */
  private readonly amounts: string[];
  /** All that stands before its name, and the type that its result points to. */
  private readonly head: string;
  private readonly type: string;

  constructor(
    private readonly definition: Definition,
    private readonly fileText: string,
  ) {
    const { body, name, parameters } = definition;
    this.name = name.text;
    this.flow = new Flow(definition);
    this.result = this.flow.originsOf(this.flow.returned);
    this.amounts = definition.function.parameters.filter(
      (word, at) =>
        /^[^*[]*(size|diff|int|long|unsigned|\d)[^*[]*\s\w+$/i.test(parameters[at]!.text) &&
        !/align|flag|zero/i.test(word),
    );
    this.head = body.tree.rootNode.text.slice(0, name.startIndex - body.tree.rootNode.startIndex);
    this.type = /((?:struct|union)\s+)?\w+(?=\s*\*)/.exec(this.head)?.[0] ?? 'void';
  }

  /** The size in its contract, if it is a sub-allocator. */
  size(pool: string | undefined): string | undefined {
    const { name, type, amounts, fileText } = this;
    if (NOT_ALLOCATING.test(name) || /\bconst\b|\*\s*\*/.test(this.head)) return undefined;
    if (EXEMPT_BODY.test(this.definition.body.text)) return undefined;
    const element = /^(void|char)$|8|byte/i.test(type) ? [] : [`sizeof(${type})`];
    const advance = this.advance();
    if (advance.length > 0) return [...advance, ...element].join(' * ');
    if (!this.popsFreeList() && !this.picksSlot() && !this.delegates()) return undefined;
    const asked = amounts.filter((word) => amounts.length === 1 || /size|len|bytes|amount|^n$|count/i.test(word));
    const member = pool && SIZE_MEMBER.exec(fileText)?.[1];
    const told = asked.length > 0 ? asked.join(' * ') : member && `${pool}->${member}`;
    return element[0] ?? told ?? SIZE_MACRO.exec(fileText)?.[1] ?? this.sizeOfLocal();
  }

  private feedsResult({ place }: Assignment): boolean {
    return this.result.places.has(spelling(place));
  }

  /** The parameters by which it moves a cursor that its result depends on. */
  private advance(): string[] {
    const words = `${this.name} ${this.definition.parameters[0]?.text}`;
    if (!ALLOCATOR_WORDS.test(words) && (this.type !== 'void' || CONTAINER_WORDS.test(words))) return [];
    const moves = this.flow.lasting.flatMap((one) => {
      if (!one.value || !this.feedsResult(one)) return [];
      const { places } = this.flow.originsOf([one.value]);
      const isSum =
        places.has(spelling(one.place)) && /[+-](?!>)/.test(this.flow.choicesOf([one.value]).map(spelling).join());
      return isSum || /^[+-]=/.test(one.operator) ? [...places] : [];
    });
    return this.amounts.filter((name) => moves.includes(name));
  }

  /** It returns the head of a list, and makes the next one the head. */
  private popsFreeList(): boolean {
    return this.flow.lasting.some((one) => {
      const next = one.value && withoutCasts(one.value);
      if (!next || one.operator !== '=' || !PLACES.includes(next.type) || !this.feedsResult(one)) return false;
      const isNamedSo = FREE_LIST_WORDS.test(one.place.text) || /alloc/i.test(this.name);
      return isNamedSo && this.flow.originsOf([next]).places.has(spelling(one.place));
    });
  }

  /** It returns a place within a table, and notes that this is taken. */
  private picksSlot(): boolean {
    const { flow, name, result } = this;
    const table = [...result.places].filter((place) => !flow.locals.has(place)).join(' ');
    const isPool = /pool|arena|slab/i.test(`${name} ${table}`) || FREE_LIST_WORDS.test(table);
    const isNamedSo = /alloc/i.test(name) || (isPool && TAKING_WORDS.test(name));
    const isFresh = [...result.calls].some((call) => /alloc|new|sbrk|map|->|\./i.test(call));
    return (
      isNamedSo && !isFresh && table !== '' && flow.lasting.length > 0 && flow.choicesOf(flow.returned).some(isOffset)
    );
  }

  /** It is named as an allocator, and leaves the work to a file that never calls another one. */
  private delegates(): boolean {
    const calls = [...this.result.calls];
    if (!/alloc/i.test(this.name) || this.type !== 'void' || this.amounts.length === 0) return false;
    const isOwn = (name: string): boolean =>
      /^\w+$/.test(name) && new RegExp(String.raw`\bstatic\b[^;{}()]*\b${name}\s*\(`).test(this.fileText);
    return (
      calls.length > 0 &&
      calls.every((call) => isOwn(call) && !/alloc/i.test(call)) &&
      !CALLS_AN_ALLOCATOR.test(this.fileText)
    );
  }

  /** Of what the local that it returns points to. */
  private sizeOfLocal(): string {
    const declared = this.definition.body
      .descendantsOfType('declaration')
      .find(({ text }) => this.result.places.has(/\*\s*(\w+)\s*[=;]/.exec(text)?.[1] ?? ''));
    const type = declared?.childForFieldName('type')?.text ?? 'void';
    return /^(void|char)$|8/.test(type) ? 'sizeof(void *)' : `sizeof(${type})`;
  }
}

function subAllocatorsIn(region: Region, fileText: string): SubAllocator[] {
  return definitionsIn(region).flatMap((definition) => {
    const { name, location, poolParameter, isNeverNull } = shapeOf(region, definition);
    const size = new Behaviour(definition, fileText).size(poolParameter);
    const words = [
      poolParameter && `from ${poolParameter}`,
      CLEARS.test(definition.body.text) && 'zeroed',
      isNeverNull && 'unfailing',
    ];
    return size ? { name, line: location.line, contract: ['allocates', size, ...words].filter(Boolean).join(' ') } : [];
  });
}

/** `text` is one function of the file. */
export async function asSubAllocator(text: string, fileText: string): Promise<SubAllocator | undefined> {
  const source = new SourceText('', Buffer.from(text));
  return (await withRegion(source, { start: 0, end: text.length }, (region) => subAllocatorsIn(region, fileText)))[0];
}
