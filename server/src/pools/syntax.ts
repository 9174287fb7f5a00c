// The assignments and variables of a function.
import type { Node } from 'web-tree-sitter';
import { declaredName, type Definition } from '../source/definitions';

const INNER_FIELD: Record<string, string> = {
  cast_expression: 'value',
  field_expression: 'argument',
  subscript_expression: 'argument',
  pointer_expression: 'argument',
};

export function withoutCasts(node: Node): Node {
  const inner = node.type === 'parenthesized_expression' ? node.firstNamedChild : undefined;
  const value = inner ?? (node.type === 'cast_expression' ? node.childForFieldName('value') : undefined);
  return value ? withoutCasts(value) : node;
}

/** The variable that a place such as `pool->slots[i].next` is reached from, and the first member on the way. */
export function rootOf(place: Node): { variable?: string; member?: string } {
  const node = withoutCasts(place);
  if (node.type === 'identifier') return { variable: node.text };
  const inner = node.childForFieldName(INNER_FIELD[node.type] ?? 'none');
  const { variable, member } = inner ? rootOf(inner) : { variable: undefined, member: undefined };
  return { variable, member: member ?? node.childForFieldName('field')?.text };
}

export interface Assignment {
  place: Node;
  operator: string;
  value?: Node;
}

/** Initialisers count too. */
export function assignmentsIn(body: Node): Assignment[] {
  return body.descendantsOfType(['assignment_expression', 'update_expression', 'init_declarator']).flatMap((node) => {
    const field = (name: string): Node | undefined => node.childForFieldName(name) ?? undefined;
    const place = node.type === 'init_declarator' ? declaredName(node) : (field('left') ?? field('argument'));
    return place ? { place, operator: field('operator')?.text ?? '=', value: field('right') ?? field('value') } : [];
  });
}

/** Parameters and automatic variables, with the last word of each one's type. */
export function localsOf({ parameters, body }: Definition): Map<string, string> {
  const automatic = body.descendantsOfType('declaration').filter(({ text }) => !/^(static|extern)\b/.test(text));
  const entries = [...parameters, ...automatic].flatMap((node) => {
    const type = /\w*$/.exec(node.childForFieldName('type')?.text ?? '')?.[0] ?? '';
    const declarators = node.type === 'declaration' ? node.childrenForFieldName('declarator') : [node];
    return declarators.map((declarator) => [declaredName(declarator)?.text ?? '', type] as const);
  });
  return new Map(entries);
}
