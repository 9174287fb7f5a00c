// Small C programs from a seed: correct ones, and ones with a single bug whose kind and line are known.
import { Random } from '../../src/functions/inputs/random';
import { anyMemory, anyResource, block, descriptor, PRELUDE, type Resource } from './resources';

const MARK = '/* BUG */';

/** A bug concerns the victim, and may lie on the path that is taken when a later resource cannot be had. */
interface Bug {
  kind: string;
  victim?: (name: string, random: Random) => Resource;
  /** Changes the victim. */
  change?: (victim: Resource) => Partial<Resource>;
  /** A statement that goes wrong wherever it stands, while the victim is held. */
  statement?: (victim: Resource, random: Random) => string;
  /** The error path does not release the victim. */
  forgets?: true;
  needsFailure?: true;
}

const marked = (victim: Resource) => ({ acquire: `${victim.acquire} ${MARK}` });

/** The index is volatile, as the compiler leaves out the check of an access that it can judge. */
function access(array: string, index: number, random: Random): string {
  return `{ volatile int at = ${index}; ${random.pick([`${array}[at] = 1;`, `total += ${array}[at];`])} }`;
}

export const BUGS: Record<string, Bug> = {
  'leak on an error path': { kind: 'leak', victim: anyMemory, change: marked, forgets: true, needsFailure: true },
  'leak on every path': { kind: 'leak', victim: anyMemory, change: (victim) => ({ ...marked(victim), release: ';' }) },
  'descriptor leak': { kind: 'fd-leak', victim: descriptor, change: marked, forgets: true, needsFailure: true },
  'missing NULL check': {
    kind: 'null-deref',
    change: ({ name, use }) => ({ failed: '0', use: `${name}[0] = 1; ${MARK}\n${use}` }),
    needsFailure: true,
  },
  'heap overrun': {
    kind: 'overrun',
    statement: ({ name, size }, random) => access(name, size + random.below(8), random),
  },
  'heap underrun': { kind: 'underrun', statement: ({ name }, random) => access(name, -1 - random.below(8), random) },
  'overrun inside libc': {
    kind: 'overrun',
    statement: ({ name, size }, random) =>
      random.pick([
        `memset(${name}, 0, ${size + 1});`,
        `sprintf(${name}, "%${size}d", 1);`,
        `total += strlen(${name});`,
      ]),
  },
  'stack overrun': {
    kind: 'overrun',
    statement: ({ size }, random) => `{ char local[${size}] = {0}; ${access('local', size, random)} }`,
  },
  'global overrun': {
    kind: 'overrun',
    statement: ({ size }, random) => `{ static char kept[${size}] = {1}; ${access('kept', size, random)} }`,
  },
  'use after free': {
    kind: 'use-after-free',
    statement: ({ name, size }, random) =>
      `{ char *stale = ${name}; free(${name}); ${name} = NULL; ${access('stale', random.below(size), random)} }`,
  },
  'double free': { kind: 'double-free', statement: ({ name }) => `free(${name}); free(${name}); ${name} = NULL;` },
  'invalid free': {
    kind: 'invalid-free',
    statement: (_, random) => `{ char local[8]; void *stray = ${random.pick(['local', '&total'])}; free(stray); }`,
  },
  'uninitialised read': {
    kind: 'uninit',
    change: ({ name, size, use }) => ({
      acquire: `${name} = malloc(${size});`,
      use: `if (${name}[${size - 1}]) total += 1000; ${MARK}\n${use}`,
    }),
  },
  trap: { kind: 'crash', statement: () => '__builtin_trap();' },
  deadlock: { kind: 'hang', statement: () => 'pthread_mutex_lock(&lock); pthread_mutex_lock(&lock);' },
};

interface Planted {
  bug: Bug;
  onErrorPath: boolean;
}

/** Acquires and uses resources in turn, and cleans up in one of the three usual ways. */
function workFunction(name: string, random: Random, planted?: Planted): string {
  const resources = Array.from({ length: 2 + random.below(4) }, (_, index) => anyResource(`r${index}`, random));
  const style = random.pick(['ladder', 'single exit', 'early return']);
  const releases = (held: Resource[]) => held.map(({ release }) => release).reverse();
  const ways = resources.map((_, index) => {
    if (style === 'early return') return `${releases(resources.slice(0, index)).join(' ')} return -1;`;
    return style === 'ladder' ? `goto undo${index};` : 'goto done;';
  });

  if (planted) {
    const { bug, onErrorPath } = planted;
    const at = random.below(resources.length - 1);
    const later = at + 1 + random.below(resources.length - 1 - at);
    const original = (bug.victim ?? block)(`r${at}`, random);
    const victim = (resources[at] = { ...original, ...bug.change?.(original) });
    const statement = bug.statement ? `\n${bug.statement(victim, random)} ${MARK}\n` : '';
    for (let index = at + 1; index < resources.length; index++) {
      const held = resources.slice(0, index).filter((one) => !(bug.forgets && index === later && one === victim));
      if (style === 'early return' || (bug.forgets && index === later))
        ways[index] = `${releases(held).join(' ')} return -1;`;
    }
    if (onErrorPath) ways[later] = statement + ways[later];
    else victim.use += statement;
  }

  return [
    `int ${name}(void) {`,
    ...resources.map(({ declare }) => declare),
    'int status = -1;',
    ...resources.flatMap(({ acquire, failed, use }, index) => [acquire, `if (${failed}) { ${ways[index]} }`, use]),
    'status = 0;',
    'done:',
    ...resources.flatMap(({ release }, index) => [`undo${index}:`, release]).reverse(),
    'return status;',
    '}',
  ].join('\n');
}

export function generate(seed: number, bugName?: string) {
  const random = new Random(seed, bugName ?? 'correct');
  const bug = BUGS[bugName];
  const onErrorPath = bug?.statement !== undefined && random.below(2) === 0;
  const names = Array.from({ length: 1 + random.below(3) }, (_, index) => `work${index}`);
  const buggy = random.pick(names);
  const source = [
    PRELUDE,
    ...names.map((name) => workFunction(name, random, bug && name === buggy ? { bug, onErrorPath } : undefined)),
    'int main(void) {',
    `for (int round = 0; round < ${1 + random.below(3)}; round++)`,
    `if (${names.map((name) => `${name}()`).join(' || ')}) return 1;`,
    'return printf("%u\\n", total) < 0;',
    '}\n',
  ].join('\n');
  const line = source.split('\n').findIndex((text) => text.includes(MARK)) + 1;
  const answer = bug ? [{ kind: bug.kind, line, needsFailure: onErrorPath || bug.needsFailure === true }] : [];
  return { files: { 'main.c': source, 'data.txt': 'data\n' }, answer };
}
