// `p = realloc(p, n)` forgets the old block when it fails.
import { TextEdit } from 'vscode-languageserver';
import type { Node } from 'web-tree-sitter';
import { type Fix, Layout, rangeOf } from './layout';
import {
  type Acquisition,
  acquisitionOf,
  argumentsOf,
  baseOf,
  callAt,
  calleeOf,
  compact,
  earlyReturnOf,
  type FixInput,
  functionOf,
  isLocal,
  mentions,
  nullGuardOf,
  nullTested,
} from './syntax';

export function overwritesItsPointer({ call, target }: Acquisition): boolean {
  const [old] = argumentsOf(call);
  return /^realloc(array)?$/.test(calleeOf(call)) && old !== undefined && compact(old) === compact(target);
}

/** Makes the call's result go to a new variable. */
export function intoTemporary({ statement, value, call }: Acquisition): { name: string; edit: TextEdit } {
  const taken = new Set(call.tree.rootNode.descendantsOfType('identifier').map(({ text }) => text));
  let name = 'resized';
  for (let number = 2; taken.has(name); number++) name = `resized${number}`;
  return { name, edit: TextEdit.replace(rangeOf(statement, value), `void *${name} = ${call.text}`) };
}

/** The one such statement whose failure is behind every run that leaked. */
function culprit(input: FixInput): Acquisition | undefined {
  const calls = input.finding.triggers.map(({ call, stack: [frame] }) => frame && callAt(input, frame, call));
  const [call] = calls;
  const acquisition = call && calls.every((other) => other?.id === call.id) ? acquisitionOf(call) : undefined;
  return acquisition && overwritesItsPointer(acquisition) ? acquisition : undefined;
}

/** The pointer lives on outside this call of the function, with whatever frees it in the end. */
function hasOwner(target: Node): boolean {
  const parameters = functionOf(target)!.descendantsOfType('parameter_list')[0]!;
  const base = baseOf(target);
  return !isLocal(base) && (target.type !== 'identifier' || !mentions(parameters, base));
}

export function reallocFix(input: FixInput): Fix | undefined {
  const acquisition = input.finding.kind === 'leak' ? culprit(input) : undefined;
  const guard = acquisition && nullGuardOf(acquisition);
  if (!acquisition || !guard) return undefined;
  const { statement, target } = acquisition;
  const layout = new Layout(input, statement);
  const { name, edit } = intoTemporary(acquisition);
  const title = `Keep ${target.text} until realloc has succeeded`;
  const store = `${target.text} = ${name};`;
  const release = `free(${target.text});`;
  const isOneBlock = input.finding.blocks === 1;

  if (earlyReturnOf(guard) && !mentions(guard.childForFieldName('consequence')!, baseOf(target))) {
    const edits = [edit, TextEdit.replace(rangeOf(nullTested(guard)!), name), layout.insertAfter(guard, [store])];
    if (hasOwner(target)) return { title, edits };
    return isOneBlock ? { title, edits: [...edits, layout.beforeReturn(guard, release)] } : undefined;
  }
  // The handler goes on seeing NULL, as it was written to.
  const inserted = layout.insertAfter(statement, [layout.guard(statement, `!${name}`, [release]), store]);
  return isOneBlock ? { title, edits: [edit, inserted] } : undefined;
}
