import type { Node } from 'web-tree-sitter';
import { declaredName } from '../../source/definitions';
import { ancestorsOf, withoutParentheses } from '../../source/expressions';
import { field, isField, type Bodies, type Body } from './bodies';
import { argumentUse, type ArgumentUse } from './library';

export type PointerFact =
  /** Moved, or subscripted by something that varies. */
  | 'walked'
  /** Read where the function has not written first. */
  | 'read'
  | 'written'
  /** Searched for a terminator, or given to a function that takes a string. */
  | 'string'
  /** Compared with, or subtracted from, another parameter. */
  | 'ordered'
  /** Cast to a pointer to something wider than a byte. */
  | 'widened'
  | 'member'
  /** Subscripted by, or lessened by, a constant that leads to before where it points. */
  | 'stepped-back'
  /** Put in a struct or an array, from where anything may be done with it. */
  | 'stored'
  | 'handed-on'
  | 'format'
  | 'outside-name';

export type ValueFact =
  /** Takes part in an address. */
  | 'index'
  /** Is a whole subscript, as in `a[n]`. */
  | 'subscript'
  /** Is where the next element goes, as in `a[n++]`. */
  | 'fill-level'
  /** Is returned with something added, as the new length after an append is. */
  | 'grown'
  /** Is switched on, or compared with a large constant to choose a way, as a key size in bits is. */
  | 'selects'
  /** Says how often something is done. */
  | 'bound'
  | 'counted-down'
  | 'in-loop-condition'
  /** Is used up by division, so that even a huge one is soon done with. */
  | 'divided'
  | 'divisor'
  | 'allocates'
  /** Is multiplied by a `sizeof` and nothing else. */
  | 'counts-elements'
  | 'sign-tested'
  /** The function returns early when it is too large. */
  | 'checked'
  | 'address'
  | 'handed-on'
  | 'outside-name'
  | 'delay';

/** What a function and its callees in the file do with one parameter, whichever path they take. */
export interface Usage {
  pointer: Set<PointerFact>;
  /** Of the parameter's value, or for a pointer of the values that it points to. */
  value: Set<ValueFact>;
  /** The loops, subscripts and calls in which each takes part. A length shares some with the memory that it measures. */
  pointerSites: Set<number>;
  valueSites: Set<number>;
  /** How many elements constant subscripts reach. */
  reach: number;
}

/** Decides what it means that `node` holds the traced pointer or value, given the node around it. */
export type Step = (trace: Trace, node: Node, parent: Node) => void;

const LOOPS = ['for_statement', 'while_statement', 'do_statement'];

export const loopsAround = (node: Node): Node[] => ancestorsOf(node).filter(({ type }) => LOOPS.includes(type));

export const otherOperand = (binary: Node, node: Node): Node =>
  withoutParentheses(field(binary, isField(binary, 'left', node) ? 'right' : 'left') ?? binary);

/** What the traces of one parameter, through all functions, have in common. */
interface Search {
  bodies: Bodies;
  start: Body;
  parameter: string;
  followed: Set<string>;
  usage: Usage;
  /** The members that have been assigned so far; `*` stands for all. */
  assigned: Set<string>;
}

/** Follows one parameter through one function: up from each use, into the variables and callees that receive it. */
export class Trace {
  readonly usage: Usage;
  readonly assigned: Set<string>;

  constructor(
    readonly body: Body,
    private readonly search: Search,
  ) {
    ({ usage: this.usage, assigned: this.assigned } = search);
  }

  /** Whether `node` is the parameter itself, perhaps cast, in the function that declares it. */
  isOwnValue(node: Node): boolean {
    const value = node.type === 'cast_expression' ? field(node, 'value') : node;
    return this.body === this.search.start && value?.text === this.search.parameter;
  }

  /** Whether this variable holds the traced pointer or value too. */
  isFollowing(name: string, step: Step): boolean {
    return this.search.followed.has(this.keyOf(name, step));
  }

  private keyOf(name: string | undefined, step: Step): string {
    return `${this.body.name.id} ${name} ${step.name}`;
  }

  /** Only uses from `from` on count, or from the start of the loop around it. */
  follow(name: string | undefined, step: Step, from?: Node): void {
    const key = this.keyOf(name, step);
    if (name === undefined || this.search.followed.has(key)) return;
    this.search.followed.add(key);
    const start = from ? (loopsAround(from).at(-1) ?? from).startIndex : 0;
    for (const node of this.body.occurrences.get(name) ?? []) if (node.startIndex >= start) this.climb(node, step);
  }

  /** Passes through whatever hands a value on unchanged, and leaves the rest to `step`. */
  climb(node: Node, step: Step): void {
    const { parent } = node;
    if (!parent) return;
    const isBranch = parent.type === 'conditional_expression' && !isField(parent, 'condition', node);
    if (parent.type === 'parenthesized_expression' || isBranch) this.climb(parent, step);
    else if (parent.type !== 'init_declarator') step(this, node, parent);
    else if (isField(parent, 'value', node)) this.follow(declaredName(parent)?.text, step, parent);
  }

  /** Follows what is assigned, if it goes into a plain variable. */
  followAssignment(assignment: Node, step: Step): void {
    const target = field(assignment, 'left');
    if (target?.type === 'identifier') this.follow(target.text, step, assignment);
    this.climb(assignment, step);
  }

  /** Follows an argument into the file's own function. For any other, says what that does with it. */
  followArgument(argument: Node, list: Node, step: Step): ArgumentUse | 'followed' | 'recursion' | 'unknown' {
    const name = field(list.parent, 'function')?.text ?? '';
    const position = list.namedChildren
      .filter(({ type }) => type !== 'comment')
      .findIndex(({ id }) => id === argument.id);
    const callees = this.search.bodies.named(name).filter((callee) => position < callee.parameters.length);
    for (const callee of callees) {
      new Trace(callee, this.search).follow(callee.function.parameters[position], step);
    }
    if (callees.length === 0) return argumentUse(name, position) ?? 'unknown';
    return callees.includes(this.body) ? 'recursion' : 'followed';
  }
}

export function traceParameter(bodies: Bodies, start: Body, parameter: string, step: Step): Usage {
  const usage: Usage = {
    pointer: new Set(),
    value: new Set(),
    pointerSites: new Set(),
    valueSites: new Set(),
    reach: 0,
  };
  new Trace(start, { bodies, start, parameter, usage, followed: new Set(), assigned: new Set() }).follow(
    parameter,
    step,
  );
  return usage;
}
