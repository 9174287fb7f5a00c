import type { Plan } from '../planning/plan';
import type { Input } from './input';

const LARGEST_MINIMUM = 1024;
const STRIDES = [2, 3, 4, 8, 16];
const MIN_EVIDENCE = 3;
const RELATIONS = [
  { operator: '>=', margin: 0 },
  { operator: '>', margin: 1 },
];

function conditionOn(label: string, failing: number[], passing: number[]): string | undefined {
  const [smallest, largest] = [Math.min(...failing), Math.max(...failing)];
  const isEnough = (sizes: number[]): boolean => new Set(sizes).size >= MIN_EVIDENCE;
  const above = passing.filter((size) => size > largest);
  const isLowerBound =
    largest < LARGEST_MINIMUM && passing.every((size) => size > largest || size === 0 || failing.includes(size));
  if (isLowerBound && isEnough(above) && above.includes(largest + 1)) return `${label} >= ${largest + 1}`;
  if (isEnough(passing) && passing.every((size) => size < smallest)) return `${label} <= ${smallest - 1}`;
  const stride = STRIDES.find(
    (each) => failing.every((size) => size % each !== 0) && passing.every((size) => size % each === 0),
  );
  return stride && isEnough(passing) ? `${label.includes(' - ') ? `(${label})` : label} % ${stride} == 0` : undefined;
}

/** The precondition that tells the failing inputs from the passing ones, if a simple one on lengths does. */
export function suggestPrecondition({ dimensions }: Plan, failing: Input[], passing: Input[]): string | undefined {
  const stated = dimensions.flatMap(({ label }, index) =>
    label === undefined ? [] : [{ label, of: (input: Input): number => input.sizes[index] ?? 0 }],
  );
  for (const { label, of } of stated) {
    const condition = conditionOn(label, failing.map(of), passing.map(of));
    if (condition) return condition;
  }
  const pairs = stated.flatMap((a) => stated.flatMap((b) => (a === b ? [] : [{ a, b }])));
  for (const { a, b } of passing.length >= MIN_EVIDENCE ? pairs : []) {
    for (const { operator, margin } of RELATIONS) {
      const holds = (input: Input): boolean => a.of(input) >= b.of(input) + margin;
      if (!failing.some(holds) && passing.every(holds)) return `${a.label} ${operator} ${b.label}`;
    }
  }
  return undefined;
}
