// What a function looks like and which lasting state it changes, as plain data.
import type { Node } from 'web-tree-sitter';
import { declaratorChain, type Definition, type SourceFunction } from '../source/definitions';
import { ancestorsOf } from '../source/expressions';
import type { Region } from '../source/regions';
import { Flow } from './origins';
import { assignmentsIn, localsOf, rootOf, withoutCasts } from './syntax';

/** A global, or a member of a structure of some type. */
export interface State {
  name: string;
  type?: string;
}

export interface Shape extends SourceFunction {
  /** Of the opening brace, in the file's text. */
  brace: number;
  /** What to pass for each parameter; undefined if the function cannot call itself with them. */
  arguments?: string[];
  /** `unknown` is a type with a name of its own, which may be a pointer. */
  returns: 'pointer' | 'address' | 'unknown' | 'other';
  isNeverNull: boolean;
  /** Some parameter points to bytes of no type. */
  takesBlock: boolean;
  changes: State[];
  /** The only parameter through which it changes anything, if it changes no global. */
  poolParameter?: string;
  /** Parameters that it ignores or only asserts something about, so that a larger value would not be honoured. */
  unheeded: string[];
  /** The members and types that it names, and the variables that are not its own. */
  words: Set<string>;
  globals: Set<string>;
  calls: Set<string>;
}

const MACRO = /^[A-Z_][A-Z\d_]+$/;
const COMPARISONS = ['<', '<=', '>', '>=', '==', '!='];

function changesOf(definition: Definition, block: string | undefined): Pick<Shape, 'changes' | 'poolParameter'> {
  const locals = localsOf(definition);
  const pools = new Map(definition.function.parameters.filter((name) => name !== block).map((name) => [name, name]));
  const changes: State[] = [];
  const through = new Set<string | undefined>();
  for (const { place, operator, value } of assignmentsIn(definition.body)) {
    const { variable, member } = rootOf(place);
    if (variable === undefined || variable === 'errno') continue;
    const alias = value && place.type === 'identifier' && pools.get(withoutCasts(value).text);
    if (!locals.has(variable)) {
      changes.push({ name: variable });
      through.add(undefined);
    } else if (alias) pools.set(variable, alias);
    // A plain store through any other local is most likely a link in a block.
    else if (member && (pools.has(variable) || operator !== '=')) {
      changes.push({ name: member, type: locals.get(variable) });
      if (pools.has(variable)) through.add(pools.get(variable));
    }
  }
  return { changes, poolParameter: through.size === 1 ? [...through][0] : undefined };
}

function isHeeded(use: Node): boolean {
  const around = ancestorsOf(use);
  if (around.some((node) => node.type === 'call_expression' && /^\w*(assert|unused)/i.test(node.text))) return false;
  if (/^\(\s*void\s*\)/.test(use.parent?.text ?? '')) return false;
  if (!COMPARISONS.includes(use.parent?.childForFieldName('operator')?.text ?? '')) return true;
  const consequence = around.find(({ type }) => type === 'if_statement')?.childForFieldName('consequence');
  return !/(abort|exit|trap|die|fatal|panic)\w*\s*\(/i.test(consequence?.text ?? '');
}

function argumentsOf({ name, parameters, function: { parameters: names } }: Definition): string[] | undefined {
  const list = ancestorsOf(name)
    .find(({ type }) => type === 'function_declarator')
    ?.childForFieldName('parameters');
  if (!list || list.text.includes('#') || names.includes(name.text)) return undefined;
  const count = /^\(\s*(void)?\s*\)$/.test(list.text) ? 0 : list.children.filter(({ type }) => type === ',').length + 1;
  if (count !== names.length) return undefined;
  // In `size_t size UNUSED`, the grammar takes the macro for the name.
  const lastWord = ({ text }: Node): string | undefined => text.match(/\w+/g)?.findLast((word) => !MACRO.test(word));
  return names.map((word, index) =>
    MACRO.test(word) && /\w\s+\w+\W+\w/.test(parameters[index]!.text) ? (lastWord(parameters[index]!) ?? word) : word,
  );
}

function returnsOf({ body }: Definition): Shape['returns'] {
  if (declaratorChain(body.parent).some(({ type }) => type === 'pointer_declarator')) return 'pointer';
  const type = body.parent?.childForFieldName('type');
  if (/^u?intptr_t$/.test(type?.text ?? '')) return 'address';
  return type?.type === 'type_identifier' || type?.type === 'macro_type_specifier' ? 'unknown' : 'other';
}

/** `block` is the parameter that the function releases, if any. */
export function shapeOf(region: Region, definition: Definition, block?: string): Shape {
  const { body, parameters } = definition;
  const locals = localsOf(definition);
  const uses = body.descendantsOfType('identifier');
  const words = [...parameters, body].flatMap((node) =>
    node.descendantsOfType(['field_identifier', 'type_identifier']),
  );
  return {
    ...definition.function,
    ...changesOf(definition, block),
    brace: region.spanOf(body).start,
    arguments: argumentsOf(definition),
    returns: returnsOf(definition),
    takesBlock: parameters.some(({ text }) => /\b(void|char|uint8_t)\s*\*/.test(text)),
    isNeverNull: new Flow(definition).isNeverNull,
    unheeded: definition.function.parameters.filter((name) => !uses.some((use) => use.text === name && isHeeded(use))),
    words: new Set(words.map(({ text }) => text)),
    globals: new Set(uses.map(({ text }) => text).filter((name) => !locals.has(name))),
    calls: new Set(body.descendantsOfType('call_expression').map((call) => call.firstChild?.text ?? '')),
  };
}
