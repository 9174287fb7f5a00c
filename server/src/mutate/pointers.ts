// Tells `if (!node)` from `if (!count)`, by the declarations in the workspace's own files.
import type { Node } from 'web-tree-sitter';
import { declaratorChain } from '../source/definitions';

type Space = 'variable' | 'field' | 'function' | 'type';

export interface Declared {
  space: Space;
  name: string;
  type: string;
  /** Levels of pointer and array on top of `type`. */
  stars: number;
}

const SPACES: Record<string, Space> = {
  declaration: 'variable',
  parameter_declaration: 'variable',
  function_definition: 'function',
  field_declaration: 'field',
  type_definition: 'type',
};
const LIBC_POINTERS = /^(malloc|calloc|realloc|reallocarray|aligned_alloc|strn?dup|f(d|re)?open|opendir|popen|getenv)$/;
const MAX_TYPEDEF_CHAIN = 8;

function declaredBy(declaration: Node): Declared[] {
  const type = declaration.childForFieldName('type')?.text ?? '';
  return declaration.childrenForFieldName('declarator').map((declarator) => {
    const chain = declaratorChain(declarator);
    const space = SPACES[declaration.type]!;
    return {
      space: space === 'variable' && chain.at(-2)?.type === 'function_declarator' ? 'function' : space,
      // The chain ends early inside the brackets of a field or a type such as `(*handler)`.
      name: /\w+/.exec(chain.at(-1)!.text)?.[0] ?? '',
      type,
      stars: chain.filter((link) => /^(pointer|array)_declarator$/.test(link.type)).length,
    };
  });
}

/** What a file declares for all functions: everything but parameters and local variables. */
export function sharedDeclarations(root: Node): Declared[] {
  const isLocal = (node: Node | null): boolean =>
    !!node && (node.type === 'compound_statement' || isLocal(node.parent));
  return root
    .descendantsOfType(Object.keys(SPACES).filter((type) => type !== 'parameter_declaration'))
    .filter((node) => node.type !== 'declaration' || !isLocal(node))
    .flatMap(declaredBy);
}

export function localDeclarations(definition: Node): Declared[] {
  return definition.descendantsOfType(['declaration', 'parameter_declaration']).flatMap(declaredBy);
}

export class Pointers {
  readonly #declared: Map<string, Declared[]>;

  constructor(
    declarations: Declared[],
    private readonly outer?: Pointers,
  ) {
    this.#declared = Map.groupBy(declarations, ({ space, name }) => `${space} ${name}`);
  }

  isPointer(expression: Node): boolean {
    return this.depthOf(expression) > 0;
  }

  /** Of several declarations of one name, the shallowest: in doubt it is no pointer. */
  private lookUp(space: Space, name: string, hops = 0): number {
    const all = this.#declared.get(`${space} ${name}`);
    if (!all) return this.outer?.lookUp(space, name, hops) ?? 0;
    const ofType = (type: string): number => (hops < MAX_TYPEDEF_CHAIN ? this.lookUp('type', type, hops + 1) : 0);
    return Math.min(...all.map(({ stars, type }) => stars + ofType(type)));
  }

  private depthOf(node: Node | null): number {
    const part = (name: string): Node | null => node?.childForFieldName(name) ?? null;
    switch (node?.type) {
      case 'identifier':
        return this.lookUp('variable', node.text);
      case 'field_expression':
        return this.lookUp('field', part('field')?.text ?? '');
      case 'call_expression': {
        const name = part('function')?.text ?? '';
        return LIBC_POINTERS.test(name) ? 1 : this.lookUp('function', name);
      }
      case 'assignment_expression':
        return this.depthOf(part('left'));
      case 'parenthesized_expression':
        return this.depthOf(node.firstNamedChild);
      case 'subscript_expression':
        return this.depthOf(part('argument')) - 1;
      case 'pointer_expression':
        return part('operator')?.text === '*' ? this.depthOf(part('argument')) - 1 : 0;
      default:
        return 0;
    }
  }
}
