// A result that is used without a check for NULL.
import type { Node } from 'web-tree-sitter';
import type { Trigger } from '../../model';
import { declaredName } from '../../source/definitions';
import { type Fix, Layout } from './layout';
import { intoTemporary, overwritesItsPointer } from './realloc';
import { isHarmless, RELEASERS } from './release';
import {
  type Acquisition,
  acquisitionOf,
  baseOf,
  calleeOf,
  callsOnStack,
  compact,
  earlyReturnOf,
  enclosing,
  type FixInput,
  functionOf,
  isDisturbed,
  isLocal,
  mentions,
  nullGuardOf,
  nullTested,
  statementsAfter,
} from './syntax';

interface Unchecked {
  acquisition: Acquisition;
  /** The call of the function that it is in: null if nothing of the user's called it, undefined if we cannot see it. */
  caller: Node | null | undefined;
}

/** The fault is `*target`, `target->member` or `target[index]`, so it was the target itself that was NULL. */
function faultsOn(input: FixInput, target: Node): boolean {
  const range = input.range(input.finding.location);
  if (!range) return false;
  const [start, end] = [range.start, range.end].map(({ line, character }) => ({ row: line, column: character }));
  const access = input.root.namedDescendantForPosition(start!, end);
  const written = access?.type === 'assignment_expression' ? access.childForFieldName('left') : access;
  const through = written?.childForFieldName('argument');
  return (
    !!through && /^(field|subscript|pointer)_expression$/.test(written!.type) && compact(through) === compact(target)
  );
}

function uncheckedResult(input: FixInput, { call, stack }: Trigger): Unchecked | undefined {
  const calls = callsOnStack(input, call, stack);
  for (const [depth, made] of calls.entries()) {
    const acquisition = made && acquisitionOf(made);
    // A function of the user's may have handed back something half made, and not NULL.
    if (!acquisition || (depth > 0 && !faultsOn(input, acquisition.target))) continue;
    const firstUse = statementsAfter(acquisition.statement).find((next) => mentions(next, baseOf(acquisition.target)));
    const condition = firstUse?.type === 'if_statement' ? firstUse.childForFieldName('condition') : undefined;
    const tests = condition?.descendantsOfType(acquisition.target.type).some((use) => isTest(use, acquisition.target));
    if (!tests) return { acquisition, caller: depth + 1 < calls.length ? calls[depth + 1] : null };
    if (depth > 0) return undefined;
  }
  return undefined;
}

function isTest(use: Node, target: Node): boolean {
  return compact(use) === compact(target) && /^(unary|binary|parenthesized)_expression$/.test(use.parent!.type);
}

/** Something between the acquisition and the end of its function faulted, or called what did. */
function leadsToFault({ finding, range }: FixInput, { statement }: Acquisition): boolean {
  const end = functionOf(statement)!.endPosition.row;
  return finding.stack.some((frame) => {
    const line = range(frame)?.start.line;
    return line !== undefined && line >= statement.endPosition.row && line <= end;
  });
}

/** The `return` by which the function tells of a failure, if its caller is known to expect one. */
function failureReturn({ acquisition: { statement }, caller }: Unchecked, layout: Layout): string | undefined {
  const definition = functionOf(statement)!;
  const usual = definition
    .descendantsOfType('if_statement')
    .flatMap((guard) => (nullTested(guard) ? (earlyReturnOf(guard) ?? []) : []))
    .find((leave) => /^return\s*\(?\s*(NULL|-1|1|false|EXIT_FAILURE)\s*\)?\s*;$/.test(leave.text));
  if (declaredName(definition)?.text === 'main') return usual?.text ?? layout.returning('1');
  const result = caller && acquisitionOf(caller);
  const isTested = caller && enclosing(caller, 'parenthesized_expression')?.parent?.type === 'if_statement';
  if (caller !== null && !isTested && !(result && nullGuardOf(result))) return undefined;
  const returnsPointer = definition.childForFieldName('declarator')?.type === 'pointer_declarator';
  return returnsPointer ? layout.returning('NULL') : usual?.text;
}

/** What has to be given back before returning from there, or undefined if that cannot be told. */
function cleanUp({ statement }: Acquisition): string[] | undefined {
  if (enclosing(statement, 'for_statement', 'while_statement', 'do_statement')) return undefined;
  const releases: string[] = [];
  for (const call of functionOf(statement)!.descendantsOfType('call_expression')) {
    const guard = enclosing(call, 'if_statement');
    const isInHandler =
      guard && earlyReturnOf(guard) && call.startIndex >= guard.childForFieldName('condition')!.endIndex;
    if (
      call.startIndex >= statement.startIndex ||
      isHarmless(call) ||
      (isInHandler && guard.endIndex <= statement.startIndex)
    )
      continue;
    const held = acquisitionOf(call);
    const releaser = RELEASERS.get(calleeOf(call));
    if (!held || !releaser || held.statement.parent!.id !== statement.parent!.id) return undefined;
    if (!isLocal(held.target) || isDisturbed(held, statement)) return undefined;
    if (releaser !== 'free' && !nullGuardOf(held)) return undefined;
    releases.unshift(`${releaser}(${held.target.text});`);
  }
  return releases;
}

export function nullCheckFix(input: FixInput): Fix | undefined {
  const { kind, triggers } = input.finding;
  const all = kind === 'null-deref' ? triggers.map((trigger) => uncheckedResult(input, trigger)) : [];
  const { acquisition } = all[0] ?? {};
  if (!acquisition || !all.every((one) => one?.acquisition.call.id === acquisition.call.id)) return undefined;
  const { statement, target, call } = acquisition;
  const returnsPointer = /alloc|dup$|open|^realpath$/.test(calleeOf(call)) && !/^open(at)?$/.test(calleeOf(call));
  if (!leadsToFault(input, acquisition) || !(returnsPointer || faultsOn(input, target))) return undefined;

  const layout = new Layout(input, statement);
  const leaves = all.map((one) => failureReturn(one!, layout));
  const releases = overwritesItsPointer(acquisition) ? undefined : cleanUp(acquisition);
  if (releases && leaves.every((leave) => leave !== undefined)) {
    const check = layout.guard(statement, `!${target.text}`, [...releases, leaves[0]!]);
    return { title: `Return if ${target.text} is NULL`, edits: [layout.insertAfter(statement, [check])] };
  }
  // Where nothing shows how to unwind, only ending the program is certain to be right.
  const temporary = overwritesItsPointer(acquisition) ? intoTemporary(acquisition) : undefined;
  const giveUp = [
    `perror("${calleeOf(call)}");`,
    ...(temporary ? [`free(${target.text});`] : []),
    'exit(EXIT_FAILURE);',
  ];
  const check = layout.guard(statement, `!${temporary?.name ?? target.text}`, giveUp);
  return {
    title: `Exit with a message if ${calleeOf(call)} fails`,
    edits: [
      ...layout.include(['stdio.h', 'stdlib.h']),
      ...(temporary ? [temporary.edit] : []),
      layout.insertAfter(statement, temporary ? [check, `${target.text} = ${temporary.name};`] : [check]),
    ],
  };
}
