// Writes C in the manner of the file: its indentation, braces and line endings.
import { type Position, type Range, TextEdit } from 'vscode-languageserver';
import type { Node, Point } from 'web-tree-sitter';
import { earlyReturnOf, enclosing, type FixInput, statementsOf } from './syntax';

export interface Fix {
  title: string;
  edits: TextEdit[];
}

function position({ row, column }: Point): Position {
  return { line: row, character: column };
}

export function rangeOf(from: Node, to: Node = from): Range {
  return { start: position(from.startPosition), end: position(to.endPosition) };
}

export function lineEnding(text: string): string {
  return text.includes('\r\n') ? '\r\n' : '\n';
}

export function indentation(line: string): string {
  return /^[ \t]*/.exec(line)![0];
}

export class Layout {
  private readonly eol: string;
  private readonly lines: string[];
  private readonly unit: string;
  private readonly bracesOnOwnLine: boolean;
  private readonly bracketsResults: boolean;

  constructor(
    private readonly input: FixInput,
    near: Node,
  ) {
    this.eol = lineEnding(input.text);
    this.lines = input.text.split(/\r?\n/);
    const body = enclosing(near, 'function_definition')!.childForFieldName('body')!;
    this.unit = this.indentOf(statementsOf(body)[0]!) || '    ';
    const results = input.root.descendantsOfType('return_statement').flatMap((node) => node.firstNamedChild ?? []);
    this.bracketsResults = results.length > 0 && results.every(({ type }) => type === 'parenthesized_expression');
    const block = input.root
      .descendantsOfType('compound_statement')
      .find(({ parent }) => /^(if|for|while)_statement$/.test(parent!.type));
    this.bracesOnOwnLine = block ? this.startsLine(block) : this.bracketsResults;
  }

  returning(value: string): string {
    return this.bracketsResults ? `return (${value});` : `return ${value};`;
  }

  /** Statements that follow each other at the indentation of `beside`. The first is not indented. */
  sequence(beside: Node, statements: string[]): string {
    return statements.join(this.eol + this.indentOf(beside));
  }

  guard(beside: Node, condition: string, statements: string[]): string {
    const body =
      statements.length === 1
        ? `${this.eol}${this.indentOf(beside)}${this.unit}${statements[0]}`
        : this.block(beside, statements);
    return `if (${condition})${body}`;
  }

  /** Keeps a comment at the end of the line with the statement that it speaks of. */
  insertAfter(statement: Node, statements: string[]): TextEdit {
    const next = statement.nextSibling;
    const hasComment = next?.type === 'comment' && next.startPosition.row === statement.endPosition.row;
    const { row, column } = (hasComment ? next : statement).endPosition;
    const at = { line: row, character: Math.min(column, this.lines[row]!.length) };
    return TextEdit.insert(at, this.sequence(statement, ['', ...statements]));
  }

  /** Adds a statement before the `return` of an `if`, and braces if it has none. */
  beforeReturn(guard: Node, statement: string): TextEdit {
    const leave = earlyReturnOf(guard)!;
    if (leave.parent!.type === 'compound_statement') {
      const text = this.startsLine(leave) ? this.sequence(leave, [statement, '']) : `${statement} `;
      return TextEdit.insert(rangeOf(leave).start, text);
    }
    const start = rangeOf(guard.childForFieldName('condition')!).end;
    return TextEdit.replace({ start, end: rangeOf(leave).end }, this.block(guard, [statement, leave.text]));
  }

  /** Adds the standard headers that the file does not include itself, after its first `#include`. */
  include(headers: string[]): TextEdit[] {
    const includes = this.input.root.descendantsOfType('preproc_include');
    const missing = headers.filter((header) => !includes.some(({ text }) => text.includes(`<${header}>`)));
    const first = includes.find(({ parent }) => parent?.id === this.input.root.id);
    const at = { line: first ? first.startPosition.row + 1 : 0, character: 0 };
    const text = missing.map((header) => `#include <${header}>${this.eol}`).join('');
    return text ? [TextEdit.insert(at, text)] : [];
  }

  private block(beside: Node, statements: string[]): string {
    const opening = this.bracesOnOwnLine ? ['', '{'] : [' {'];
    return this.sequence(beside, [...opening, ...statements.map((statement) => this.unit + statement), '}']);
  }

  private indentOf(node: Node): string {
    return indentation(this.lines[node.startPosition.row]!);
  }

  private startsLine(node: Node): boolean {
    return this.indentOf(node).length === node.startPosition.column;
  }
}
