// Where a function's values come from. The order of statements is ignored: a local may hold all that it is ever given.
import type { Node } from 'web-tree-sitter';
import type { Definition } from '../source/definitions';
import { assignmentsIn, localsOf, withoutCasts, type Assignment } from './syntax';

export const PLACES = ['identifier', 'field_expression', 'subscript_expression', 'pointer_expression'];
/** Macros and functions whose results are their arguments, a little changed. */
const KEEPS_ORIGIN = /^(?!.*ALLOC)[A-Z_\d]+$|[Aa]lign(?!.*lloc)|round|^memset$/;

export const spelling = (node: Node): string => withoutCasts(node).text.replace(/\s/g, '');

/** Everything that a value is computed from. */
export interface Origins {
  /** Variables, members and elements, as they are spelt. */
  places: Set<string>;
  calls: Set<string>;
}

/** `base + offset` or `&table[index]`. */
export function isOffset(node: Node): boolean {
  const operator = node.childForFieldName('operator')?.text;
  if (node.type === 'binary_expression') return operator === '+' || operator === '-';
  return operator === '&' && node.lastChild !== null && withoutCasts(node.lastChild).type === 'subscript_expression';
}

export class Flow {
  readonly locals: Map<string, string>;
  /** Assignments to anything that outlives the call. */
  readonly lasting: Assignment[];
  readonly returned: Node[];
  private readonly local: Assignment[];

  constructor(definition: Definition) {
    const assignments = assignmentsIn(definition.body);
    const isLocal = ({ place }: Assignment): boolean => place.type === 'identifier' && this.locals.has(place.text);
    const returns = definition.body.descendantsOfType('return_statement');
    this.locals = localsOf(definition);
    this.local = assignments.filter(isLocal);
    this.lasting = assignments.filter((one) => !isLocal(one) && one.place.parent?.type !== 'init_declarator');
    this.returned = returns.flatMap(({ namedChildren }) => namedChildren.filter(({ type }) => type !== 'comment'));
  }

  /** Whether the result is always an address that it has worked out, and so never NULL. */
  get isNeverNull(): boolean {
    const results = this.choicesOf(this.returned);
    return results.length > 0 && results.every(isOffset);
  }

  /** The expressions that these may stand for, through locals and conditions. */
  choicesOf(values: Node[], seen = new Set<string>()): Node[] {
    return values.map(withoutCasts).flatMap((node) => {
      const branches = ['consequence', 'alternative'].flatMap((field) => node.childForFieldName(field) ?? []);
      if (branches.length > 0) return this.choicesOf(branches, seen);
      if (seen.has(node.text)) return [];
      const given = node.type === 'identifier' ? this.local.filter((one) => one.place.text === node.text) : [];
      const whole = given.flatMap(({ operator, value }) => (operator === '=' && value ? value : []));
      return whole.length > 0 ? this.choicesOf(whole, seen.add(node.text)) : node;
    });
  }

  originsOf(values: Node[]): Origins {
    const origins: Origins = { places: new Set(), calls: new Set() };
    const follow = (node: Node): void => {
      const callee = node.type === 'call_expression' ? node.firstChild?.text : undefined;
      if (callee !== undefined && !KEEPS_ORIGIN.test(callee)) return void origins.calls.add(callee);
      const place = PLACES.includes(node.type) ? spelling(node) : undefined;
      if (node.type === 'sizeof_expression' || (place && origins.places.has(place))) return;
      if (place) origins.places.add(place);
      for (const { place: target, value } of this.local) if (value && target.text === place) follow(value);
      node.namedChildren.forEach(follow);
    };
    values.forEach(follow);
    return origins;
  }
}
