// The C that goes into a pool's function. native/runtime/pool_calls.c is its twin.
// The function calls itself, so it keeps its name and linkage, and its return type need not be spelt.
import { digest } from '../build/files';
import type { Shape } from './shape';
import type { PoolContract } from './types';

/** As in `enum role`. */
const ROLES = [
  'allocates',
  'releases',
  'resets',
  'zeroed',
  'sized',
  'unfailing',
  'moves',
  'shared',
  'hands-out',
  'exact',
] as const;
export type Role = (typeof ROLES)[number];

const WORD = 'unsigned long';
const CALL = `struct { ${WORD} function, pool, size, unit, width, alignment, block, block_size, *seen, extra, surplus, result, rest[20]; }`;
const RUNTIME = [
  ['int', 'enter', 'void *, unsigned'],
  ['int', 'step', 'void *'],
  ['void', 'reset', WORD],
  ['void', 'leave', 'void *'],
].map(
  ([type, name, parameters]) => `extern ${type} ordeal_pool_${name}(${parameters}) __asm__("ordeal_pool_${name}");`,
);
const POINTER_CLASS = 5;

export interface HookPlan {
  shape: Shape;
  contracts: PoolContract[];
  roles: Role[];
  /** C for the pool that it takes from, and for those that it resets. */
  pool?: string;
  resets: string[];
}

/** A number that stands for a function, and for its pool where the contract names none. */
export function keyOf(file: string, { name }: Shape): string {
  return `0x${digest(file, name)}UL`;
}

/** The function may well allow NULL for a parameter that the contract reads through. */
function guarded(expression: string, { parameters }: Shape): string {
  const pointers = parameters.filter((name) => new RegExp(String.raw`(?<![\w>.])${name}\s*->`).test(expression));
  const value = `(${WORD})(${expression})`;
  return pointers.length > 0 ? `(${pointers.join(' && ')} ? ${value} : 0)` : value;
}

/** A pool that is a structure or an array is known by its address. Both branches must compile, in C++ too. */
export function poolValue(expression: string, shape: Shape): string {
  const isVariable = /^\w+((\.|->)\w+)*$/.test(expression) && !/^[A-Z\d_]+$/.test(expression);
  if (!isVariable || shape.parameters.includes(expression)) return guarded(expression, shape);
  const isPointer = `__builtin_classify_type(${expression}) == ${POINTER_CLASS} && sizeof ${expression} == sizeof(void *)`;
  return guarded(`${isPointer} ? *(${WORD} *)&${expression} : (${WORD})&${expression}`, shape);
}

/** The parameter that a size is a multiple of, and the rest of the product. */
function factorOf(size: string, parameters: string[]): { parameter: string; unit: string } | undefined {
  const factors = size.split(/\*(?![^(]*\))/).map((factor) => factor.trim());
  if (/[^\w\s*.]/.test(size.replace(/\([^()]*\)|->/g, '')) || factors.includes('')) return undefined;
  const parameter = factors.find((factor) => parameters.includes(factor));
  if (!parameter || size.match(/\w+/g)?.filter((word) => word === parameter).length !== 1) return undefined;
  return { parameter, unit: factors.filter((factor) => factor !== parameter).join(' * ') || '1' };
}

class Forwarding {
  readonly statements: string[] = [];
  private readonly replaced = new Map<string, string>();

  constructor(private readonly shape: Shape) {}

  get call(): string {
    return `ordeal_self(${this.shape.arguments?.map((name) => this.replaced.get(name) ?? name).join(', ')})`;
  }

  tell(field: string, value: string): void {
    this.statements.push(`ordeal_call.${field} = ${value};`);
  }

  allocates(size: string): void {
    const { shape } = this;
    const heeded = shape.parameters.filter((name) => !shape.unheeded.includes(name));
    const factor = factorOf(size, heeded);
    const alignment = shape.parameters.find((name) => /align/i.test(name));
    this.tell('size', guarded(size, shape));
    this.tell('seen', '&ordeal_seen');
    if (alignment) this.tell('alignment', `(${WORD})${alignment}`);
    if (!factor) return;
    this.tell('unit', guarded(factor.unit, shape));
    this.tell('width', `sizeof ${factor.parameter}`);
    this.replace(factor.parameter, `${factor.parameter} + ordeal_call.extra`);
  }

  releases(block: string, size: string | undefined): void {
    this.tell('block', `(${WORD})${block}`);
    this.replace(block, 'ordeal_call.block');
    if (size === undefined) return;
    this.tell('block_size', `${block} ? ${guarded(size, this.shape)} : 0`);
    const { parameter, unit } = factorOf(size, this.shape.parameters) ?? {};
    if (parameter)
      this.replace(parameter, `${parameter} + (ordeal_call.surplus ? ordeal_call.surplus / (${unit}) : 0)`);
  }

  private replace(parameter: string, value: string): void {
    this.replaced.set(parameter, `(__typeof__(${parameter}))(${value})`);
  }
}

function returning(call: string, { shape, roles }: HookPlan): string[] {
  if (!roles.includes('allocates')) return ['ordeal_pool_step(&ordeal_call);', `return ${call};`];
  const isPointer = `__builtin_classify_type((ordeal_type)0) == ${POINTER_CLASS}`;
  return [
    `typedef __typeof__(${shape.name}(${shape.arguments?.join(', ')})) ordeal_type;`,
    ...(shape.returns === 'unknown'
      ? [`typedef char what_allocates_must_return_a_pointer[${isPointer} ? 1 : -1];`]
      : []),
    `while (ordeal_pool_step(&ordeal_call)) ordeal_call.result = (${WORD})${call};`,
    'return (ordeal_type)ordeal_call.result;',
  ];
}

export function hookText(file: string, plan: HookPlan): string {
  const { shape, contracts, roles, pool, resets } = plan;
  const role = roles.reduce((bits, name) => bits | (1 << ROLES.indexOf(name)), 0);
  const opening = [...RUNTIME, `${CALL} ordeal_call __attribute__((__cleanup__(ordeal_pool_leave)));`];
  const enter = `ordeal_pool_enter(&ordeal_call, ${role})`;
  if (contracts.every(({ kind }) => kind === 'manages')) return [...opening, `${enter};`].join(' ');
  const forwarding = new Forwarding(shape);
  forwarding.tell('function', keyOf(file, shape));
  if (pool) forwarding.tell('pool', pool);
  for (const contract of contracts) {
    if (contract.kind === 'allocates') forwarding.allocates(contract.size);
    if (contract.kind === 'releases') forwarding.releases(contract.block, contract.size);
  }
  return [
    ...opening,
    `if (${enter}) { static ${WORD} ordeal_seen;`,
    // Through a variable, since an always_inline function may not call itself.
    `__typeof__(&${shape.name}) volatile ordeal_self = ${shape.name};`,
    ...forwarding.statements,
    ...resets.map((value) => `ordeal_pool_reset(${value});`),
    ...returning(forwarding.call, plan),
    '}',
  ].join(' ');
}
