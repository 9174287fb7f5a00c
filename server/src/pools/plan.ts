// Decides which functions of one file get hooks: those with contracts, and the rest of their pools' own code.
import { unique } from '../build/files';
import { keyOf, poolValue, type HookPlan, type Role } from './hook';
import { isLibraryName, UNHOOKED_RELATIVES } from './own-malloc';
import type { Shape, State } from './shape';
import type { PoolContract } from './types';

export interface Member {
  shape: Shape;
  /** Empty for a function that nothing is said about. */
  contracts: PoolContract[];
}

type Stated<Kind> = Extract<PoolContract, { kind: Kind }> | undefined;

function stated<Kind extends PoolContract['kind']>({ contracts }: Member, kind: Kind): Stated<Kind> {
  return contracts.find((contract) => contract.kind === kind) as Stated<Kind>;
}

const isWrapped = ({ contracts }: Member): boolean => contracts.some(({ kind }) => kind !== 'manages');
const firstWord = (name: string): string => (/[A-Za-z][a-z\d]+|[A-Z\d]+/.exec(name)?.[0] ?? name).toLowerCase();
const isAmong = (state: State, others: State[]): boolean =>
  others.some(({ name, type }) => name === state.name && type === state.type);

/** Why the function's contracts cannot be followed. */
export function obstacleTo(member: Member): string | undefined {
  const { name, arguments: passed, returns } = member.shape;
  if (isWrapped(member) && !passed)
    return `${name} must have a fixed list of named parameters. Put the contract on a function that it calls.`;
  if (stated(member, 'allocates') && returns === 'other') return `${name} does not return a pointer.`;
  if (unique(member.contracts.map(({ kind }) => kind)).length < member.contracts.length)
    return `${name} has two contracts of one kind.`;
  return undefined;
}

export class Planner {
  private readonly wrapped: Member[];

  constructor(
    private readonly file: string,
    private readonly members: Member[],
  ) {
    this.wrapped = members.filter(isWrapped);
  }

  plans(): HookPlan[] {
    const state = this.wrapped.flatMap((member) => this.stateOf(member));
    return this.members.flatMap((member): HookPlan | [] => {
      const { shape, contracts } = member;
      if (isWrapped(member)) return this.wrapping(member);
      if (contracts.length === 0 && !this.isOwnCode(shape, state)) return [];
      const moves =
        contracts.length > 0 ? shape.returns === 'pointer' : shape.changes.some((one) => isAmong(one, state));
      return { shape, contracts, roles: moves ? ['moves'] : [], resets: [] };
    });
  }

  /** The functions that those with contracts call, directly or not, and themselves. */
  beneath(callers = this.wrapped): Shape[] {
    const reached = new Set(callers.map(({ shape }) => shape));
    for (const { calls } of reached)
      for (const { shape } of this.members) if (calls.has(shape.name)) reached.add(shape);
    return [...reached];
  }

  private stateOf(member: Member): State[] {
    return this.beneath([member]).flatMap(({ changes }) => changes);
  }

  /** It knows what the annotated functions keep, and either does not use them or is named as they are. */
  private isOwnCode({ name, words, calls }: Shape, state: State[]): boolean {
    if (/main|test/i.test(name)) return false;
    if (!state.some((one) => words.has(one.name) && (one.type === undefined || words.has(one.type)))) return false;
    const used = this.wrapped.filter(({ shape }) => calls.has(shape.name));
    return used.length === 0 || used.some(({ shape }) => firstWord(shape.name) === firstWord(name));
  }

  private wrapping(member: Member): HookPlan {
    const { shape, contracts } = member;
    const allocates = stated(member, 'allocates');
    const isShared = isLibraryName(shape.name);
    const roles: (Role | false | undefined)[] = [
      ...contracts.map(({ kind }) => kind !== 'manages' && kind),
      allocates?.zeroed && 'zeroed',
      allocates?.unfailing && 'unfailing',
      stated(member, 'releases')?.size !== undefined && 'sized',
      isShared && 'shared',
      isShared && this.members.some((other) => UNHOOKED_RELATIVES.includes(other.shape.name)) && 'lenient',
    ];
    return {
      ...{ shape, contracts, roles: roles.filter((role) => typeof role === 'string') },
      pool: allocates && this.poolOf(member),
      resets: stated(member, 'resets') ? this.poolsResetBy(member) : [],
    };
  }

  private namedPool(member: Member): { pool?: string; isPassed: boolean } {
    const { poolParameter, parameters } = member.shape;
    const pool = (stated(member, 'allocates') ?? stated(member, 'resets'))?.pool ?? poolParameter;
    return { pool, isPassed: pool?.match(/\w+/g)?.some((word) => parameters.includes(word)) ?? false };
  }

  private poolOf(member: Member): string {
    const { pool } = this.namedPool(member);
    return pool === undefined ? keyOf(this.file, member.shape) : poolValue(pool, member.shape);
  }

  /** Where no parameter tells pools apart, it resets those of the allocators whose state it changes. */
  private poolsResetBy(member: Member): string[] {
    const { pool, isPassed } = this.namedPool(member);
    const named = pool === undefined ? [] : [poolValue(pool, member.shape)];
    const state = this.stateOf(member);
    const allocators = this.wrapped.filter((other) => {
      const own = this.namedPool(other);
      return stated(other, 'allocates') && (own.pool === undefined || (pool === undefined && !own.isPassed));
    });
    const related = allocators.filter((other) => this.stateOf(other).some((one) => isAmong(one, state)));
    const isOnlyOne = this.wrapped.filter((other) => stated(other, 'allocates')).length === 1;
    const others = isPassed ? [] : isOnlyOne ? allocators : related;
    return unique([...named, ...others.map((other) => this.poolOf(other))]);
  }
}
