import type { Node } from 'web-tree-sitter';
import { definitionsIn, type Definition } from '../../source/definitions';
import type { Region } from '../../source/regions';

export interface Body extends Definition {
  /** Every occurrence of each name, in the order of the text. */
  occurrences: Map<string, Node[]>;
  calls: Call[];
}

export interface Call {
  name: string;
  line: number;
  /** The positions of the arguments that plainly are no heap blocks. */
  fixedStorage: number[];
}

export const field = (node: Node | null | undefined, name: string): Node | undefined =>
  node?.childForFieldName(name) ?? undefined;
export const operatorOf = (node: Node): string => field(node, 'operator')?.type ?? '';
export const isField = (parent: Node, name: string, child: Node): boolean => field(parent, name)?.id === child.id;

function isFixedStorage(argument: Node, { occurrences }: Body): boolean {
  const isArray = occurrences.get(argument.text)?.[0]?.parent?.type === 'array_declarator';
  return isArray || argument.type === 'string_literal' || operatorOf(argument) === '&';
}

function readCall(call: Node, body: Body): Call {
  const passed = field(call, 'arguments')?.namedChildren.filter(({ type }) => type !== 'comment') ?? [];
  return {
    name: field(call, 'function')?.text ?? '',
    line: call.startPosition.row + 1,
    fixedStorage: passed.flatMap((argument, position) => (isFixedStorage(argument, body) ? position : [])),
  };
}

/** The functions and macros of one parsed file. */
export class Bodies {
  readonly definitions: Definition[];
  /** The replacement text of each macro. */
  readonly macros = new Map<string, string>();
  private readonly byName: Map<string, Definition[]>;
  private readonly bodies = new Map<Definition, Body>();

  constructor(region: Region) {
    this.definitions = definitionsIn(region);
    this.byName = Map.groupBy(this.definitions, (definition) => definition.function.name);
    for (const macro of region.root.descendantsOfType(['preproc_def', 'preproc_function_def'])) {
      this.macros.set(field(macro, 'name')?.text ?? '', field(macro, 'value')?.text.trim() ?? '');
    }
  }

  of(definition: Definition): Body {
    let body = this.bodies.get(definition);
    if (body) return body;
    const occurrences = Map.groupBy(definition.body.descendantsOfType('identifier'), ({ text }) => text);
    this.bodies.set(definition, (body = { ...definition, occurrences, calls: [] }));
    for (const call of definition.body.descendantsOfType('call_expression')) body.calls.push(readCall(call, body));
    return body;
  }

  /** Several, where the branches of a conditional each define it. */
  named(name: string): Body[] {
    return (this.byName.get(name) ?? []).map((definition) => this.of(definition));
  }

  /** A function, and all of the file's that it may call. */
  reachableFrom(start: Body): Body[] {
    const reached = new Set([start]);
    for (const body of reached) {
      for (const name of body.occurrences.keys()) for (const callee of this.named(name)) reached.add(callee);
    }
    return [...reached];
  }
}
