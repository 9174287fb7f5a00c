import type { Node } from 'web-tree-sitter';
import { withoutParentheses } from '../../source/expressions';
import { field, isField, operatorOf } from './bodies';
import { integerValue } from './literals';
import { loopsAround, otherOperand, type PointerFact, type Trace } from './usage';
import { valueStep } from './value-uses';

const BYTE_POINTER = /\b(char|void|u?int8_t|u_?char|u8|\w*byte\w*)\b/i;
const isWidePointer = (type: string): boolean => type.includes('*') && !BYTE_POINTER.test(type);
const ZERO = /^(0|'\\0+'|'\\x0+'|NULL)$/;

const FACTS_OF_ARGUMENT: Partial<Record<ReturnType<Trace['followArgument']>, PointerFact[]>> = {
  input: ['walked', 'read'],
  output: ['walked', 'written'],
  string: ['walked', 'read', 'string'],
  format: ['format'],
  'outside-name': ['outside-name'],
  unknown: ['handed-on', 'read'],
};

/** Whether the code asks if this element is zero, or goes on looping according to what it is. */
function looksForTerminator(element: Node): boolean {
  const { parent } = element;
  if (!parent) return false;
  if (parent.type === 'parenthesized_expression' || parent.type === 'cast_expression')
    return looksForTerminator(parent);
  if (parent.type === 'assignment_expression') return operatorOf(parent) === '=' && looksForTerminator(parent);
  if (isField(parent, 'condition', element)) return parent.type !== 'switch_statement';
  const operator = operatorOf(parent);
  if (operator === '==' || operator === '!=') return ZERO.test(otherOperand(parent, element).text);
  return operator === '!' || operator === '&&' || operator === '||';
}

/** `access` is a dereference, a subscript or an arrow on the traced pointer. */
function noteAccess(trace: Trace, access: Node, member: string): void {
  const { usage, assigned } = trace;
  let target = access;
  while (target.parent?.type === 'parenthesized_expression' || (target.parent && operatorOf(target.parent) === '.')) {
    target = target.parent;
  }
  const { parent } = target;
  if (!parent || parent.type === 'sizeof_expression') return;
  if (parent.type === 'pointer_expression' && operatorOf(parent) === '&') return trace.climb(parent, pointerStep);
  const isAssigned = parent.type === 'assignment_expression' && isField(parent, 'left', target);
  if (isAssigned || parent.type === 'update_expression') usage.pointer.add('written');
  if (isAssigned && operatorOf(parent) === '=') {
    assigned.add(member);
    return;
  }
  if (!assigned.has(member) && !assigned.has('*')) {
    usage.pointer.add('read');
    if (looksForTerminator(target)) usage.pointer.add('string');
  }
  trace.climb(target, valueStep);
}

function noteSubscript(trace: Trace, subscript: Node): void {
  const { usage } = trace;
  const index = field(subscript, 'index')?.text ?? '';
  const constant = integerValue(index);
  if (constant !== undefined) usage.reach = Math.max(usage.reach, constant + 1);
  else usage.pointer.add('walked');
  if (/^-\s*\d+$/.test(index)) usage.pointer.add('stepped-back');
  // A table or a key is not as long as the loop that looks things up in it.
  if (constant === undefined && !/[%&[]|^\*/.test(index)) noteSites(trace, subscript);
  noteAccess(trace, subscript, `[${index}]`);
}

function noteSites({ usage }: Trace, site: Node): void {
  for (const { id } of [site, ...loopsAround(site)]) usage.pointerSites.add(id);
}

function noteArithmetic(trace: Trace, node: Node, binary: Node): void {
  const operator = operatorOf(binary);
  const other = otherOperand(binary, node);
  const { parameters } = trace.body.function;
  const otherParameter = trace.body.parameters[parameters.indexOf(other.text)];
  const isPointer = otherParameter !== undefined && /[*[]/.test(otherParameter.text);
  if (isPointer && /^([<>]=?|-)$/.test(operator)) {
    if (!trace.isFollowing(other.text, pointerStep)) trace.usage.pointer.add('ordered');
  } else if (operator === '+' || (operator === '-' && isField(binary, 'left', node))) {
    trace.usage.pointer.add('walked');
    const isConstant = other.type === 'sizeof_expression' || /^[A-Z\d_]+$/.test(other.text);
    if (operator === '-' && isConstant && trace.isOwnValue(withoutParentheses(node)))
      trace.usage.pointer.add('stepped-back');
    noteSites(trace, binary);
    trace.climb(binary, pointerStep);
  }
}

function noteArgument(trace: Trace, node: Node, list: Node): void {
  const use = trace.followArgument(node, list, pointerStep);
  const wasAssigned = trace.assigned.has('*');
  for (const fact of FACTS_OF_ARGUMENT[use] ?? []) {
    if (!wasAssigned || (fact !== 'read' && fact !== 'string')) trace.usage.pointer.add(fact);
  }
  if (use === 'output') trace.assigned.add('*');
  if (use === 'input' || use === 'output' || use === 'string') trace.usage.pointerSites.add(list.id);
  // A pointer that is printed is a string.
  if (use === 'value' && /printf$/.test(field(list.parent, 'function')?.text ?? '')) trace.usage.pointer.add('string');
}

export function pointerStep(trace: Trace, node: Node, parent: Node): void {
  const { usage } = trace;
  switch (parent.type) {
    case 'cast_expression':
      if (isWidePointer(field(parent, 'type')?.text ?? '')) usage.pointer.add('widened');
      return trace.climb(parent, pointerStep);
    case 'update_expression':
      usage.pointer.add('walked');
      noteSites(trace, parent);
      return trace.climb(parent, pointerStep);
    case 'assignment_expression':
      if (isField(parent, 'right', node)) {
        if (field(parent, 'left')?.type !== 'identifier') usage.pointer.add('stored');
        return trace.followAssignment(parent, pointerStep);
      }
      if (operatorOf(parent) === '=') return;
      usage.pointer.add('walked');
      return noteSites(trace, parent);
    case 'binary_expression':
      return noteArithmetic(trace, node, parent);
    case 'subscript_expression':
      return isField(parent, 'argument', node) ? noteSubscript(trace, parent) : undefined;
    case 'pointer_expression':
      if (operatorOf(parent) === '&') return void usage.pointer.add('handed-on').add('walked').add('read');
      usage.reach = Math.max(usage.reach, 1);
      return noteAccess(trace, parent, node.type === 'identifier' ? '*' : `*${node.text}`);
    case 'field_expression':
      usage.pointer.add('member');
      return noteAccess(trace, parent, field(parent, 'field')?.text ?? '');
    case 'initializer_list':
    case 'initializer_pair':
      return void usage.pointer.add('stored');
    // What the grammar makes of `FOR(i, n) out[i] = …`.
    case 'ERROR':
    case 'array_declarator':
      return void usage.pointer.add('walked').add('written');
    case 'argument_list':
      return noteArgument(trace, node, parent);
  }
}
