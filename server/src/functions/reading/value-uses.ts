import type { Node } from 'web-tree-sitter';
import { ancestorsOf, withoutParentheses } from '../../source/expressions';
import { field, isField, operatorOf } from './bodies';
import { integerValue } from './literals';
import { loopsAround, otherOperand, type Trace, type ValueFact } from './usage';

const SMALLEST_CODE = 64;
const BYTE_CAST = /^(unsigned char|uint8_t|u_?char|u8)$/;
const LEAVES = /^\{?[^{}]*\b(return|goto)\b/;

const FACTS_OF_ARGUMENT: Partial<Record<ReturnType<Trace['followArgument']>, ValueFact[]>> = {
  count: ['index', 'bound'],
  'allocation-size': ['allocates'],
  'outside-name': ['outside-name'],
  delay: ['delay'],
  unknown: ['handed-on'],
};

const isInside = (outer: Node | undefined, node: Node): boolean =>
  outer !== undefined && outer.startIndex <= node.startIndex && node.endIndex <= outer.endIndex;

function isPointerVariable({ body }: Trace, node: Node): boolean {
  if (node.type === 'cast_expression') return field(node, 'type')?.text.includes('*') ?? false;
  if (node.type === 'binary_expression') return false;
  const parameter = body.parameters[body.function.parameters.indexOf(node.text)];
  if (parameter) return /[*[]/.test(parameter.text);
  const declarator = body.occurrences.get(node.text)?.[0]?.parent?.type;
  return declarator === 'pointer_declarator' || declarator === 'array_declarator';
}

function noteCountdown({ usage }: Trace, site: Node): void {
  usage.value.add('bound').add('counted-down');
  for (const { id } of loopsAround(site).slice(0, 1)) usage.valueSites.add(id);
}

/** `if (i >= count) return`, or the same the other way round, perhaps as one of several alternatives. */
function isUpperCheck(comparison: Node, node: Node): boolean {
  const isLarger = operatorOf(comparison).startsWith('>') === isField(comparison, 'left', node);
  const holder = ancestorsOf(comparison).find(
    (outer) => outer.type !== 'parenthesized_expression' && operatorOf(outer) !== '||',
  );
  return isLarger && holder?.type === 'if_statement' && LEAVES.test(field(holder, 'consequence')?.text ?? '');
}

function noteComparison(trace: Trace, node: Node, comparison: Node): void {
  const { value, valueSites } = trace.usage;
  const other = otherOperand(comparison, node);
  const isOrdering = /[<>]/.test(operatorOf(comparison));
  const isCode = trace.isOwnValue(node) && (integerValue(other.text) ?? 0) >= SMALLEST_CODE;
  if (isCode && !operatorOf(comparison).startsWith('<') && !isUpperCheck(comparison, node)) value.add('selects');
  if (other.text === '0' && /^(<|>=)$/.test(operatorOf(comparison))) value.add('sign-tested');
  if (isOrdering && other.text !== '0' && trace.isOwnValue(node) && isUpperCheck(comparison, node))
    value.add('checked');
  const loop = loopsAround(comparison).find((outer) => isInside(field(outer, 'condition'), comparison));
  if (!loop) return;
  valueSites.add(loop.id);
  value.add('in-loop-condition');
  if (other.type === 'number_literal' || other.type === 'char_literal') return;
  value.add('bound');
  // A counter that runs up to the value goes wherever the value could.
  const counters = other.type === 'identifier' ? [other] : other.descendantsOfType('identifier');
  const counter = counters.length === 1 ? counters[0] : undefined;
  if (isOrdering && counter && !isPointerVariable(trace, counter)) trace.follow(counter.text, counterStep, loop);
}

function counterStep({ usage }: Trace, node: Node): void {
  const subscript = ancestorsOf(node).find((outer) => isInside(field(outer, 'index'), node));
  if (subscript && !/[%&]/.test(field(subscript, 'index')?.text ?? '')) usage.value.add('index');
}

function noteArithmetic(trace: Trace, node: Node, binary: Node): void {
  const { value, valueSites } = trace.usage;
  const operator = operatorOf(binary);
  const other = otherOperand(binary, node);
  if (/^([<>]=?|[=!]=)$/.test(operator)) return noteComparison(trace, node, binary);
  if (operator === '&&' || operator === '||') return trace.climb(binary, conditionStep);
  if ((operator === '/' || operator === '%') && isField(binary, 'right', node)) return void value.add('divisor');
  if (operator === '%' || operator === '&') return;
  if (operator === '*' && other.type === 'sizeof_expression' && binary.parent && operatorOf(binary.parent) !== '*') {
    if (node.type === 'identifier') value.add('counts-elements');
  }
  if ((operator === '+' || operator === '-') && isPointerVariable(trace, other)) {
    value.add('index');
    valueSites.add(binary.id);
    return;
  }
  trace.climb(binary, valueStep);
}

/** `node` is tested for being non-zero. */
function conditionStep(trace: Trace, node: Node, parent: Node): void {
  if (/^(&&|\|\||!)$/.test(operatorOf(parent))) return trace.climb(parent, conditionStep);
  if (/^(for|while|do)_statement$/.test(parent.type) && isField(parent, 'condition', node)) {
    trace.usage.value.add('in-loop-condition');
    trace.usage.valueSites.add(parent.id);
  }
}

function noteAssignment(trace: Trace, node: Node, assignment: Node): void {
  const operator = operatorOf(assignment);
  const { value, valueSites } = trace.usage;
  if (isField(assignment, 'left', node)) {
    const dividesItself = new RegExp(`^\\(?${node.type === 'identifier' ? node.text : '$'}\\s*(/|>>)`);
    const isDivided = /^(\/|>>)=$/.test(operator) || dividesItself.test(field(assignment, 'right')?.text ?? '');
    if (isDivided) value.add('divided');
    else if (operator === '-=') noteCountdown(trace, assignment);
  } else if (operator === '/=' || operator === '%=') value.add('divisor');
  else if (operator !== '=' && isPointerVariable(trace, field(assignment, 'left') ?? node)) {
    value.add('index');
    valueSites.add(assignment.id);
  } else if (operator !== '&=') trace.followAssignment(assignment, valueStep);
}

function noteArgument(trace: Trace, node: Node, list: Node): void {
  const use = trace.followArgument(node, list, valueStep);
  for (const fact of FACTS_OF_ARGUMENT[use] ?? []) trace.usage.value.add(fact);
  if (use === 'count') trace.usage.valueSites.add(list.id);
  if (use === 'recursion' && node.type === 'binary_expression') {
    trace.usage.value.add(/^(\/|>>)$/.test(operatorOf(node)) ? 'divided' : 'bound');
  }
  // Such as `abs(n)` or `MIN(n, 8)`.
  if ((use === 'value' || use === 'unknown') && list.parent) trace.climb(list.parent, valueStep);
}

function noteReturn(trace: Trace, result: Node): void {
  const operands = /^\+\+?$/.test(operatorOf(result)) ? result.namedChildren : [];
  if (operands.some((operand) => trace.isOwnValue(operand))) trace.usage.value.add('grown');
}

export function valueStep(trace: Trace, node: Node, parent: Node): void {
  const { value, valueSites } = trace.usage;
  switch (parent.type) {
    case 'cast_expression': {
      const type = field(parent, 'type')?.text ?? '';
      if (type.includes('*')) value.add('address');
      else if (!BYTE_CAST.test(type)) trace.climb(parent, valueStep);
      return;
    }
    case 'unary_expression':
      return trace.climb(parent, operatorOf(parent) === '!' ? conditionStep : valueStep);
    case 'update_expression':
      if (operatorOf(parent) === '--') noteCountdown(trace, parent);
      return trace.climb(parent, valueStep);
    case 'assignment_expression':
      return noteAssignment(trace, node, parent);
    case 'binary_expression':
      return noteArithmetic(trace, node, parent);
    case 'subscript_expression':
      if (!isField(parent, 'index', node)) return;
      value.add('index');
      if (trace.isOwnValue(node)) value.add('subscript');
      if (operatorOf(node) === '++' && trace.isOwnValue(field(node, 'argument') ?? node)) value.add('fill-level');
      return void valueSites.add(parent.id);
    case 'array_declarator':
      return isField(parent, 'size', node) ? void value.add('allocates') : undefined;
    case 'pointer_expression':
      return void value.add(operatorOf(parent) === '&' ? 'handed-on' : 'index');
    case 'argument_list':
      return noteArgument(trace, node, parent);
    case 'switch_statement':
      return void value.add('selects');
    case 'return_statement':
      return noteReturn(trace, withoutParentheses(node));
    default:
      return conditionStep(trace, node, parent);
  }
}
