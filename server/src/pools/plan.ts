// Decides which functions of one file get hooks: those with contracts, and the rest of their pools' own code.
import { unique } from '../build/files';
import { keyOf, poolValue, type HookPlan, type Role } from './hook';
import { isLibraryName } from './own-malloc';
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

const RESIZES = /realloc|resize|grow|extend|shrink|usable/i;
const SETS_UP = /init|create|new|open|setup|make/i;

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
  /** What those functions change. */
  private readonly state: State[];

  constructor(
    private readonly file: string,
    private readonly members: Member[],
  ) {
    this.wrapped = members.filter(isWrapped);
    this.state = this.beneath().flatMap(({ changes }) => changes);
  }

  plans(): HookPlan[] {
    const helpers = this.beneath();
    const own = this.members.filter(
      (member) => !isWrapped(member) && (member.contracts.length > 0 || this.isOwnCode(member)),
    );
    const clients = this.members.filter((member) => !own.includes(member) && !helpers.includes(member.shape));
    // What only the pool's code calls has its rights already.
    const isInner = ({ shape }: Member): boolean =>
      shape.isStatic && helpers.includes(shape) && !clients.some((client) => client.shape.calls.has(shape.name));
    const outer = own.filter((member) => !isInner(member));
    // It would be handed a block's inner pointer, and look for a header in the redzone.
    const resizesUnseen = outer.some(
      ({ shape }) => RESIZES.test(shape.name) && shape.takesBlock && !helpers.includes(shape),
    );
    return this.members.flatMap((member) => {
      if (isWrapped(member)) return this.wrapping(member, resizesUnseen);
      return outer.includes(member) ? this.managing(member) : [];
    });
  }

  /** The functions that these call, directly or not, and themselves. */
  beneath(callers = this.wrapped, callees = this.members): Shape[] {
    const reached = new Set(callers.map(({ shape }) => shape));
    for (const { calls } of reached) for (const { shape } of callees) if (calls.has(shape.name)) reached.add(shape);
    return [...reached];
  }

  private stateOf(member: Member): State[] {
    return this.beneath([member]).flatMap(({ changes }) => changes);
  }

  /** By other means than the annotated functions. */
  private changesPool(member: Member): boolean {
    const reached = this.beneath(
      [member],
      this.members.filter((other) => !isWrapped(other)),
    );
    return reached.some(({ changes }) => changes.some((one) => isAmong(one, this.state)));
  }

  /** It knows what the annotated functions keep, and either does not use them or is named as they are. */
  private isOwnCode(member: Member): boolean {
    const { name, words, globals, calls } = member.shape;
    if (/main|test/i.test(name)) return false;
    const isNamesake = this.wrapped.some(({ shape }) => firstWord(shape.name) === firstWord(name));
    const isUser = this.wrapped.some(({ shape }) => calls.has(shape.name));
    const knowsState = this.state.some((one) =>
      one.type === undefined ? globals.has(one.name) : words.has(one.name) && words.has(one.type),
    );
    return knowsState ? isNamesake || !isUser : isNamesake && this.changesPool(member);
  }

  private managing(member: Member): HookPlan {
    const { shape, contracts } = member;
    const givesPointer = shape.returns === 'pointer' || shape.name === 'posix_memalign';
    const moves = this.changesPool(member) || (contracts.length > 0 && givesPointer);
    const handsOut = moves && givesPointer && !SETS_UP.test(shape.name);
    return { shape, contracts, roles: handsOut ? ['moves', 'hands-out'] : moves ? ['moves'] : [], resets: [] };
  }

  private wrapping(member: Member, resizesUnseen: boolean): HookPlan {
    const { shape, contracts } = member;
    const allocates = stated(member, 'allocates');
    const isShared = isLibraryName(shape.name);
    const roles: (Role | false | undefined)[] = [
      ...contracts.map(({ kind }) => kind !== 'manages' && kind),
      allocates?.zeroed && 'zeroed',
      allocates?.unfailing && 'unfailing',
      stated(member, 'releases')?.size !== undefined && 'sized',
      isShared && 'shared',
      resizesUnseen && 'exact',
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
