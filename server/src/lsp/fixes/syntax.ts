// The shapes of C that the fixes recognise. Anything else gets no fix.
import type { Range } from 'vscode-languageserver';
import type { Node } from 'web-tree-sitter';
import type { Finding, Frame, Location } from '../../model';
import { declaredName } from '../../source/definitions';

/** A finding, and the syntax of one file as it is now. */
export interface FixInput {
  finding: Finding;
  root: Node;
  text: string;
  /** Undefined if the location is deleted, or in another file. */
  range: (location: Location) => Range | undefined;
}

/** The statement `target = call(…);` or `type target = call(…);`. */
export interface Acquisition {
  statement: Node;
  call: Node;
  /** The call with its casts. */
  value: Node;
  target: Node;
}

export function enclosing(node: Node | null, ...types: string[]): Node | undefined {
  let at = node;
  while (at && !types.includes(at.type)) at = at.parent;
  return at ?? undefined;
}

export function unwrapped(node: Node): Node {
  const inner = node.type === 'parenthesized_expression' ? node.firstNamedChild : undefined;
  const cast = node.type === 'cast_expression' ? node.childForFieldName('value') : undefined;
  const next = inner ?? cast;
  return next ? unwrapped(next) : node;
}

export function compact(node: Node): string {
  return unwrapped(node).text.replace(/\s+/g, '');
}

export function calleeOf(call: Node): string {
  return call.childForFieldName('function')?.text ?? '';
}

export function argumentsOf(call: Node): Node[] {
  return call.childForFieldName('arguments')?.namedChildren.filter(({ type }) => type !== 'comment') ?? [];
}

export function statementsOf(block: Node): Node[] {
  return block.type === 'compound_statement' ? block.namedChildren.filter(({ type }) => type !== 'comment') : [block];
}

export function statementsAfter(statement: Node): Node[] {
  return statementsOf(statement.parent!).filter(({ startIndex }) => startIndex >= statement.endIndex);
}

export function mentions(node: Node, target: Node): boolean {
  return node.descendantsOfType(target.type).some((found) => compact(found) === compact(target));
}

/** The variable at the bottom of `v->items[i]`. */
export function baseOf(target: Node): Node {
  return target.descendantsOfType('identifier')[0] ?? target;
}

/** The function around a node, if what we see of it is what the compiler sees. */
export function functionOf(node: Node): Node | undefined {
  const definition = enclosing(node, 'function_definition');
  return definition && !definition.hasError && !/^\s*#/m.test(definition.text) ? definition : undefined;
}

/** The variable ends with the function's call. */
export function isLocal(variable: Node): boolean {
  const declarations = variable.type === 'identifier' ? functionOf(variable)?.descendantsOfType('declaration') : [];
  const declaring = (declarations ?? []).filter((declaration) =>
    declaration.childrenForFieldName('declarator').some((one) => declaredName(one)?.text === variable.text),
  );
  return declaring.length === 1 && !declaring[0]!.children.some(({ type }) => type === 'storage_class_specifier');
}

/** The call that a location points at. If its line has several that fit, it must point at the start of one. */
export function callAt(input: FixInput, location: Location, name?: string): Node | undefined {
  const start = input.range(location)?.start;
  if (!start) return undefined;
  const calls = input.root
    .descendantsOfType('call_expression', { row: start.line, column: 0 }, { row: start.line + 1, column: 0 })
    .filter((call) => call.startPosition.row === start.line && (name === undefined || calleeOf(call) === name));
  const call = calls.length === 1 ? calls[0] : calls.find((one) => one.startPosition.column === start.character);
  return call && functionOf(call) ? call : undefined;
}

/** The calls of this file that were under way when `name` failed, the innermost first. */
export function callsOnStack(input: FixInput, name: string, stack: Frame[]): (Node | undefined)[] {
  return stack.map((frame, depth) => callAt(input, frame, stack[depth - 1]?.function ?? name));
}

export function acquisitionOf(call: Node): Acquisition | undefined {
  let value = call;
  while (value.parent && unwrapped(value.parent).id === call.id) value = value.parent;
  const binding = value.parent;
  const statement = binding?.parent;
  if (!binding || statement?.parent?.type !== 'compound_statement') return undefined;
  const declares = binding.type === 'init_declarator' && statement.childrenForFieldName('declarator').length === 1;
  const assigns = statement.type === 'expression_statement' && binding.childForFieldName('operator')?.text === '=';
  const target = declares ? declaredName(binding) : assigns ? binding.childForFieldName('left') : undefined;
  const hasEffects = target?.descendantsOfType(['update_expression', 'call_expression', 'assignment_expression'])[0];
  return target && !hasEffects ? { statement, call, value, target } : undefined;
}

/** `if (!(target = call(…))) return …;` */
export function testedAcquisitionOf(call: Node): Acquisition | undefined {
  const statement = enclosing(call, 'if_statement');
  const tested = statement?.parent?.type === 'compound_statement' && earlyReturnOf(statement) && nullTested(statement);
  const assignment = tested ? unwrapped(tested) : undefined;
  if (!statement || assignment?.childForFieldName('operator')?.text !== '=') return undefined;
  const [target, value] = [assignment.childForFieldName('left')!, assignment.childForFieldName('right')!];
  return unwrapped(value).id === call.id ? { statement, call, value, target } : undefined;
}

/** What `!x`, `x == NULL` or `NULL == x` tests. */
export function nullTested(guard: Node): Node | undefined {
  const condition = guard.type === 'if_statement' ? guard.childForFieldName('condition') : null;
  if (!condition) return undefined;
  const test = unwrapped(condition);
  const operator = test.childForFieldName('operator')?.text;
  if (operator === '!') return test.childForFieldName('argument') ?? undefined;
  if (operator !== '==') return undefined;
  const sides = [test.childForFieldName('left')!, test.childForFieldName('right')!];
  const others = sides.filter((side) => compact(side) !== 'NULL');
  return others.length === 1 ? others[0] : undefined;
}

/** The `if` that follows an acquisition at once, and tests it for NULL. */
export function nullGuardOf({ statement, target }: Acquisition): Node | undefined {
  const [next] = statementsAfter(statement);
  const tested = next && nullTested(next);
  return tested && compact(tested) === compact(target) ? next : undefined;
}

/** The `return` that an `if` with no `else` ends in, when it has no other way out. */
export function earlyReturnOf(guard: Node): Node | undefined {
  const handler = guard.type === 'if_statement' ? guard.childForFieldName('consequence') : null;
  if (!handler || guard.childForFieldName('alternative')) return undefined;
  const ways = handler.descendantsOfType([
    'return_statement',
    'goto_statement',
    'break_statement',
    'continue_statement',
  ]);
  const last = statementsOf(handler).at(-1);
  const hidesComment = guard.children.some(
    ({ type, startIndex }) => type === 'comment' && startIndex < handler.startIndex,
  );
  return ways.length === 1 && last?.type === 'return_statement' && !hidesComment ? last : undefined;
}

/** Before `end`, the variable is changed, copied, or has its address taken, other than where it is acquired. */
export function isDisturbed({ target, statement }: Acquisition, end: Node): boolean {
  const uses = functionOf(target)?.descendantsOfType('identifier') ?? [];
  return uses.some((use) => {
    if (use.text !== target.text || use.startIndex < statement.endIndex || use.startIndex >= end.endIndex) return false;
    let whole = use;
    while (whole.parent && unwrapped(whole.parent).id === use.id) whole = whole.parent;
    const { type, text } = whole.parent!;
    const copies = /^(assignment_expression|update_expression|init_declarator|initializer_\w+|conditional_expression)$/;
    return copies.test(type) || (type === 'pointer_expression' && text.startsWith('&'));
  });
}
