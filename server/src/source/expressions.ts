import type { Node } from 'web-tree-sitter';
import type { Region } from './regions';
import type { Span } from './source-text';

export type Wanted = 'call' | 'access';

const ACCESS_TYPES = ['subscript_expression', 'field_expression', 'pointer_expression'];
const LOOP_TYPES = ['for_statement', 'while_statement', 'do_statement'];

const isCall = (node: Node): boolean => node.type === 'call_expression';
const isAccess = (node: Node): boolean => ACCESS_TYPES.includes(node.type) && node.firstChild?.type !== '&';

export function withoutParentheses(node: Node): Node {
  const inner = node.type === 'parenthesized_expression' ? node.firstNamedChild : undefined;
  return inner ? withoutParentheses(inner) : node;
}

/** The nodes around `node`, from the inside out. */
export function ancestorsOf(node: Node): Node[] {
  const ancestors: Node[] = [];
  for (let parent = node.parent; parent; parent = parent.parent) ancestors.push(parent);
  return ancestors;
}

/** Both compilers point at the start of a call, or gcc at the operator or parenthesis of one through a member. */
function callAt(token: Node): Node | undefined {
  return ancestorsOf(token).find(
    (node) => isCall(node) && token.startIndex <= (node.childForFieldName('arguments')?.startIndex ?? -1),
  );
}

/**
 * Both compilers point at the operator of a store or a dereference. For other loads gcc points at the `[` or `->`, and
 * clang at the start of the subscripted expression or at the member's name.
 */
function accessAt(token: Node): Node | undefined {
  const { parent } = token;
  if (!parent) return undefined;
  if (!token.isNamed && (parent.type === 'assignment_expression' || parent.type === 'update_expression')) {
    const target = parent.firstNamedChild && withoutParentheses(parent.firstNamedChild);
    return target && isAccess(target) ? target : parent;
  }
  if (isAccess(parent) && (!token.isNamed || token.type === 'field_identifier')) return parent;
  const starting = ancestorsOf(token).filter(({ startIndex }) => startIndex === token.startIndex);
  return starting.findLast(({ type }) => type === 'subscript_expression') ?? starting.find(isCall);
}

function onlyCandidate(region: Region, line: Span, want: Wanted): Node | undefined {
  const [from, to] = [line.start - region.start, line.end - region.start];
  const onLine = (region.root.descendantForIndex(from, to) ?? region.root)
    .descendantsOfType(want === 'call' ? 'call_expression' : ACCESS_TYPES)
    .filter((node) => node.startIndex >= from && node.startIndex < to && (want === 'call' || isAccess(node)));
  const [outermost] = onLine;
  const isAlone = want === 'call' ? onLine.length === 1 : onLine.every((node) => node.endIndex <= outermost!.endIndex);
  return isAlone ? outermost : undefined;
}

/** The expression that a compiler means by one of these offsets on a line; the whole line where that is unsure. */
export function findExpression(region: Region, line: Span, offsets: number[], want: Wanted): Span {
  const pointedAt = offsets.flatMap((offset) => {
    const index = offset - region.start;
    const token = region.root.descendantForIndex(index, index + 1);
    return token?.startIndex === index ? ((want === 'call' ? callAt(token) : accessAt(token)) ?? []) : [];
  });
  const node = pointedAt[0] ?? onlyCandidate(region, line, want);
  if (!node) return line;
  // A finding must stay on the line that the compiler named.
  const { start, end } = region.spanOf(node);
  return { start: Math.max(start, line.start), end: Math.max(end, line.start) };
}

/** The header of the innermost loop that reaches into each of these lines. */
export function findLoopHeader(region: Region, lines: Span[]): Span | undefined {
  const loop = region.root.descendantsOfType(LOOP_TYPES).findLast((node) => {
    const { start, end } = region.spanOf(node);
    return lines.every((line) => start < line.end && line.start < end);
  });
  if (!loop) return undefined;
  const first = loop.children.find(({ type }) => type === 'while');
  const last = first ? loop.childForFieldName('condition') : loop.children.find(({ type }) => type === ')');
  return { start: region.spanOf(first ?? loop).start, end: region.spanOf(last ?? loop).end };
}
