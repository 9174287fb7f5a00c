// Small questions about syntax nodes, and the edits that are made at them.
import type { Node } from 'web-tree-sitter';
import type { Span } from '../source/source-text';

/** Replaces a span. The line breaks in it are kept, so that every other line stays where it is. */
export interface Edit extends Span {
  text: string;
}

export const replace = (node: Node, text: string): Edit => ({ start: node.startIndex, end: node.endIndex, text });

export function wrap(node: Node, before: string, after: string): Edit[] {
  return [
    { start: node.startIndex, end: node.startIndex, text: before },
    { start: node.endIndex, end: node.endIndex, text: after },
  ].filter(({ text }) => text !== '');
}

export function operands(node: Node | null | undefined): Node[] {
  return node?.namedChildren.filter(({ type }) => type !== 'comment') ?? [];
}

export function operatorOf(node: Node): string | undefined {
  return node.childForFieldName('operator')?.text;
}

export function calleeOf(node: Node | undefined): string | undefined {
  return node?.type === 'call_expression' ? node.childForFieldName('function')?.text : undefined;
}

export function argumentsOf(call: Node): Node[] {
  return operands(call.childForFieldName('arguments'));
}

/** From the parent outwards. */
export function ancestorsOf(node: Node): Node[] {
  const ancestors = [];
  for (let { parent } = node; parent; { parent } = parent) ancestors.push(parent);
  return ancestors;
}

export function unbracketed(node: Node): Node {
  const [inner] = node.type === 'parenthesized_expression' ? operands(node) : [];
  return inner ? unbracketed(inner) : node;
}

export function hasEffects(node: Node): boolean {
  return node.descendantsOfType(['assignment_expression', 'update_expression', 'call_expression']).length > 0;
}

/** The node's text with neither comments nor line breaks. */
export function onOneLine(node: Node): string {
  const comments = node.descendantsOfType('comment');
  return comments.reduce((text, comment) => text.replace(comment.text, ' '), node.text).replace(/\s*\\?\r?\n\s*/g, ' ');
}
