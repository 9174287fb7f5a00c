import type { Node } from 'web-tree-sitter';
import type { Location } from '../model';
import type { Region } from './regions';

export interface SourceFunction {
  name: string;
  /** Of its name. */
  location: Location;
  /** The first and last lines of the whole definition. */
  fromLine: number;
  toLine: number;
  isStatic: boolean;
  parameters: string[];
}

export interface Definition {
  function: SourceFunction;
  name: Node;
  /** In the order of `function.parameters`. */
  parameters: Node[];
  body: Node;
}

/** The declarators from `node` inwards, down to the name. */
export function declaratorChain(node: Node | null): Node[] {
  if (!node) return [];
  const wraps = node.type === 'parenthesized_declarator' || node.type === 'attributed_declarator';
  const inner = wraps ? node.namedChildren.find(({ type }) => /declarator$|^identifier$/.test(type)) : undefined;
  return [node, ...declaratorChain(inner ?? node.childForFieldName('declarator'))];
}

/** The name that a declaration or declarator introduces. */
export function declaredName(node: Node): Node | undefined {
  const innermost = declaratorChain(node).at(-1);
  // Of `const Bytef FAR *buf`, the grammar takes the macro for the name and the rest for an error.
  const misread = node.type === 'parameter_declaration' && node.lastChild?.type === 'ERROR';
  const name = misread ? node.descendantsOfType('identifier').at(-1) : innermost;
  return name?.type === 'identifier' ? name : undefined;
}

/** Of `static INLINE u32 f(…)`, the grammar takes the type for the name and the name for an error. */
function functionName(declarator: Node): Node | undefined {
  const before = declarator.childForFieldName('parameters')?.previousSibling;
  const words = before?.type === 'ERROR' ? before.descendantsOfType('identifier') : [];
  // A word in capitals there is a macro after the name.
  return words.findLast(({ text }) => /[a-z]/.test(text)) ?? declaredName(declarator);
}

function readDefinition(region: Region, node: Node): Definition | undefined {
  const declarator = declaratorChain(node).findLast(({ type }) => type === 'function_declarator');
  const name = declarator && functionName(declarator);
  const body = node.childForFieldName('body');
  if (!declarator || !name || !body) return undefined;
  const parameters = (declarator.childForFieldName('parameters')?.namedChildren ?? []).filter(declaredName);
  const { source } = region;
  const { line: fromLine, endLine: toLine = fromLine } = source.locate(region.spanOf(node));
  return {
    name,
    parameters,
    body,
    function: {
      name: name.text,
      location: source.locate(region.spanOf(name)),
      fromLine,
      toLine,
      isStatic: node.children.some(({ type, text }) => type === 'storage_class_specifier' && text === 'static'),
      parameters: parameters.map((parameter) => declaredName(parameter)?.text ?? ''),
    },
  };
}

/** The functions that a region defines, in every branch of its conditionals. */
export function definitionsIn(region: Region): Definition[] {
  const definitions: Definition[] = [];
  for (const node of region.root.descendantsOfType('function_definition')) {
    const previous = definitions.at(-1)?.body;
    // A macro that stands for a loop header reads like a nested function.
    const isNested = previous && !previous.hasError && node.startIndex < previous.endIndex;
    const definition = isNested ? undefined : readDefinition(region, node);
    if (definition && !/^(if|while|for|switch)$/.test(definition.function.name)) definitions.push(definition);
  }
  return definitions;
}
