/** What a comment above a function promises. Conditions, sizes and pools are C expressions. */
export type Contract =
  | { kind: 'require'; condition: string }
  | { kind: 'takes' | 'keeps'; parameters: string[] }
  | { kind: 'allocates'; size: string; pool?: string; zeroed: boolean; unfailing?: boolean }
  | { kind: 'releases'; block: string; size?: string }
  | { kind: 'resets'; pool?: string }
  | { kind: 'manages' };

export type PoolContract = Extract<Contract, { kind: 'allocates' | 'releases' | 'resets' | 'manages' }>;

export function isPoolContract(contract: Contract): contract is PoolContract {
  return ['allocates', 'releases', 'resets', 'manages'].includes(contract.kind);
}

export interface Malformed {
  kind: 'malformed';
  /** Says what is wrong and how it should read. */
  message: string;
}

const NAME = '[A-Za-z_]\\w*';

const GRAMMAR: Record<Contract['kind'], { example: string; pattern: RegExp }> = {
  require: { example: 'require len >= 4', pattern: /^(.+)$/ },
  takes: { example: 'takes buf', pattern: new RegExp(`^(${NAME}(?:\\s*,\\s*${NAME})*)$`) },
  keeps: { example: 'keeps buf', pattern: new RegExp(`^(${NAME}(?:\\s*,\\s*${NAME})*)$`) },
  allocates: {
    example: 'allocates size [from pool] [zeroed] [unfailing]',
    pattern: /^(?!from\s|zeroed\b|unfailing$)(.+?)(?:\s+from\s+(\S+))?((?:\s+zeroed|\s+unfailing)*)$/,
  },
  releases: { example: 'releases block [size]', pattern: new RegExp(`^(${NAME})(?:\\s+(.+))?$`) },
  resets: { example: 'resets pool', pattern: /^(\S+)?$/ },
  manages: { example: 'manages', pattern: /^$/ },
};

export function malformed(message: string): Malformed {
  return { kind: 'malformed', message };
}

function isContractKind(word: string): word is Contract['kind'] {
  return Object.hasOwn(GRAMMAR, word);
}

/** Parses what follows `ordeal:`, such as `allocates n from arena`. Names are not checked against any function. */
export function parseContract(text: string): Contract | Malformed {
  const [, kind = '', rest = ''] = /^\s*(\S*)\s*(.*?)\s*(?:\s\/\/.*)?$/.exec(text) ?? [];
  if (!isContractKind(kind)) {
    return malformed(`Expected ignore, ${Object.keys(GRAMMAR).join(', ')}${kind && `, but found "${kind}"`}.`);
  }
  const match = GRAMMAR[kind].pattern.exec(rest);
  if (!match) return malformed(`Write it like "${GRAMMAR[kind].example}".`);
  const [, first = '', second, third = ''] = match;
  switch (kind) {
    case 'require':
      return { kind, condition: first };
    case 'takes':
    case 'keeps':
      return { kind, parameters: first.split(/\s*,\s*/) };
    case 'allocates':
      return {
        kind,
        size: first,
        pool: second,
        zeroed: third.includes('zeroed'),
        ...(third.includes('unfailing') && { unfailing: true }),
      };
    case 'releases':
      return { kind, block: first, size: second };
    case 'resets':
      return { kind, pool: first || undefined };
    case 'manages':
      return { kind };
  }
}

/** The names that must be parameters, and the parts that must be C expressions. */
export function partsOf(contract: Contract): { parameters: string[]; expressions: string[] } {
  const given = (...parts: (string | undefined)[]): string[] => parts.filter((part) => part !== undefined);
  switch (contract.kind) {
    case 'require':
      return { parameters: [], expressions: [contract.condition] };
    case 'takes':
    case 'keeps':
      return { parameters: contract.parameters, expressions: [] };
    case 'allocates':
      return { parameters: [], expressions: given(contract.size, contract.pool) };
    case 'releases':
      return { parameters: [contract.block], expressions: given(contract.size) };
    case 'resets':
      return { parameters: [], expressions: given(contract.pool) };
    case 'manages':
      return { parameters: [], expressions: [] };
  }
}
