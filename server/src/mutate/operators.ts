// The bugs that can be planted at a syntax node.
import type { Node } from 'web-tree-sitter';
import type { Operator } from './model';
import type { Pointers } from './pointers';
import { argumentsOf, calleeOf, type Edit, hasEffects, onOneLine, operands, operatorOf } from './syntax';
import { replace, unbracketed, wrap } from './syntax';

export interface Change {
  operator: Operator;
  description: string;
  node: Node;
  edits: Edit[];
  /** The change makes a difference only when `node` has this truth value. */
  mattersWhen?: boolean;
}

const RELEASES: [RegExp, Operator][] = [
  [/^free$/, 'drop-free'],
  [/^(close|fclose|closedir|pclose)$/, 'drop-close'],
  [/^(pthread_(mutex|rwlock|spin)|mtx)_unlock$/, 'drop-unlock'],
];
/** Which arguments multiply to the size. */
const SIZE_ARGUMENTS = new Map([
  ['malloc', [0]],
  ['alloca', [0]],
  ['calloc', [0, 1]],
  ['realloc', [1]],
  ['reallocarray', [1, 2]],
]);

function releaseChanges(call: Node): Change[] {
  const name = calleeOf(call) ?? '';
  const operator = RELEASES.find(([pattern]) => pattern.test(name))?.[1];
  const [argument, ...more] = argumentsOf(call);
  if (!operator || !argument || more.length > 0) return [];
  const isStatement = call.parent?.type === 'expression_statement';
  // The argument is still evaluated, and a caller that asks is told of success.
  const skip = replace(call.childForFieldName('function')!, isStatement || name === 'free' ? '(void)' : '((void)');
  const success = isStatement || name === 'free' ? [] : wrap(call, '', ', 0)');
  const changes: Change[] = [{ operator, description: `dropping this ${name}`, node: call, edits: [...success, skip] }];
  if (name === 'free' && !hasEffects(argument)) {
    const again = `, ${onOneLine(call)}`;
    const edits = isStatement ? wrap(call, '', again) : wrap(call, '(', `${again})`);
    changes.push({ operator: 'double-free', description: 'doubling this free', node: call, edits });
  }
  return changes;
}

function minusOne(size: Node): Edit[] {
  const [left, right] = operands(size);
  if (operatorOf(size) === '+' && left && right?.text === '1')
    return [{ start: left.endIndex, end: size.endIndex, text: '' }];
  const bindsLoosely =
    /^(conditional|assignment)_expression$/.test(size.type) ||
    (size.type === 'binary_expression' && !/^[-+*/%]$/.test(operatorOf(size) ?? ''));
  return bindsLoosely ? wrap(size, '(', ') - 1') : wrap(size, '', ' - 1');
}

function allocationChanges(call: Node): Change[] {
  const name = calleeOf(call) ?? '';
  const factors = SIZE_ARGUMENTS.get(name)?.flatMap((index) => argumentsOf(call)[index] ?? []) ?? [];
  const size = factors.find(({ text }) => text !== '1') ?? factors[0];
  if (!size || size.text === '0') return [];
  return [
    { operator: 'short-allocation', description: `shortening this ${name} by one`, node: call, edits: minusOne(size) },
  ];
}

function comparisonChanges(comparison: Node): Change[] {
  // `< 0` is a test for an error, and bounds nothing.
  if (operatorOf(comparison) !== '<' || operands(comparison)[1]?.text === '0') return [];
  const edits = [replace(comparison.childForFieldName('operator')!, '<=')];
  return [{ operator: 'off-by-one', description: 'turning this < into <=', node: comparison, edits }];
}

interface NullTest {
  node: Node;
  pointer: Node;
  /** Its value when the pointer is NULL. */
  whenNull: boolean;
}

function nullTestsIn(condition: Node, pointers: Pointers): NullTest[] {
  const node = unbracketed(condition);
  const operator = /^(binary|unary)_expression$/.test(node.type) ? operatorOf(node) : undefined;
  const [left, right] = operands(node);
  if (operator === '!' && left && pointers.isPointer(left)) return [{ node, pointer: left, whenNull: true }];
  if (operator === '!' || operator === '&&' || operator === '||')
    return operands(node).flatMap((operand) => nullTestsIn(operand, pointers));
  if ((operator === '==' || operator === '!=') && left && right) {
    const isNull = (one: Node, other: Node): boolean =>
      one.type === 'null' || (one.text === '0' && pointers.isPointer(other));
    const pointer = isNull(right, left) ? left : isNull(left, right) ? right : undefined;
    return pointer ? [{ node, pointer, whenNull: operator === '==' }] : [];
  }
  return pointers.isPointer(node) ? [{ node, pointer: node, whenNull: false }] : [];
}

/** `if (p) free(p);` means the same without its check. */
function onlyFrees(branch: Node, { pointer, whenNull }: NullTest): boolean {
  const body = branch.childForFieldName('consequence');
  const [statement, ...more] = body?.type === 'compound_statement' ? operands(body) : [body];
  const [call] = statement?.type === 'expression_statement' && more.length === 0 ? operands(statement) : [];
  return !whenNull && calleeOf(call) === 'free' && argumentsOf(call!)[0]?.text === pointer.text;
}

function checkChanges(branch: Node, pointers: Pointers): Change[] {
  const condition = branch.childForFieldName('condition');
  const tests = condition ? nullTestsIn(condition, pointers) : [];
  return tests
    .filter((test) => !onlyFrees(branch, test))
    .map(({ node, pointer, whenNull }) => {
      const value = whenNull ? '0' : '1';
      const edits = hasEffects(pointer)
        ? [
            { start: node.startIndex, end: pointer.startIndex, text: '(' },
            { start: pointer.endIndex, end: node.endIndex, text: `, ${value})` },
          ]
        : [replace(node, value)];
      return {
        operator: 'drop-null-check',
        description: 'removing this NULL check',
        node,
        edits,
        mattersWhen: whenNull,
      };
    });
}

export function changesIn(body: Node, pointers: Pointers): Change[] {
  return body
    .descendantsOfType(['call_expression', 'binary_expression', 'if_statement', 'conditional_expression'])
    .flatMap((node) => {
      if (node.type === 'call_expression') return [...releaseChanges(node), ...allocationChanges(node)];
      return node.type === 'binary_expression' ? comparisonChanges(node) : checkChanges(node, pointers);
    });
}
