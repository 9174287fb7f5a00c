import type { CType } from '../binary/dwarf/types';
import type { Plan } from './planning/plan';
import { conditionsOf } from './reading/subjects';

// The driver follows the user's text, so it includes no header, and is valid from C89 on.
// native/runtime/driver.c is the other side of these declarations.
const PRELUDE = `
union ordeal_value { long ordeal_integer; double ordeal_real; void *ordeal_pointer; };
struct ordeal_function {
  int (*ordeal_accepts)(const union ordeal_value *);
  void (*ordeal_call)(const union ordeal_value *);
};
extern void ordeal_returned(const void *, unsigned long);
extern int ordeal_drive(const struct ordeal_function *);
#undef strlen
#define strlen __builtin_strlen
`;

/** A type that holds the same values, spelled without any name that the file may have hidden. */
function spell(type: CType): string {
  switch (type.kind) {
    case 'integer':
      return type.name;
    case 'boolean':
      return '_Bool';
    case 'enum':
      return 'int';
    case 'float':
      return type.size === 4 ? 'float' : type.size === 8 ? 'double' : 'long double';
    case 'pointer':
      return `${spell(type.target)} *`;
    default:
      return 'void';
  }
}

function argument(type: CType, index: number): string {
  const member = type.kind === 'pointer' ? 'pointer' : type.kind === 'float' ? 'real' : 'integer';
  return `${type.kind === 'pointer' ? '' : `(${spell(type)})`}ordeal_values[${index}].ordeal_${member}`;
}

function acceptsFunction({ subject }: Plan, index: number): string {
  const conditions = conditionsOf(subject.contracts);
  const variables = subject.parameters.map(
    ({ name, type }, position) => `#undef ${name}\n  ${spell(type)} ${name} = ${argument(type, position)};\n`,
  );
  return `static int ordeal_accepts_${index}(const union ordeal_value *ordeal_values) {
${variables.join('')}  return ${conditions.map((condition) => `(${condition})`).join(' && ')};
}
`;
}

function callFunction({ subject: { signature } }: Plan, index: number): string {
  const call = `(${signature.name})(${signature.parameters.map(({ type }, position) => argument(type, position)).join(', ')})`;
  const body =
    signature.returns.kind === 'void'
      ? `${call};`
      : `__typeof__(${call}) ordeal_result = ${call};\n  ordeal_returned(&ordeal_result, sizeof ordeal_result);`;
  return `static void ordeal_call_${index}(const union ordeal_value *ordeal_values) {\n  ${body}\n}\n`;
}

export const hasPrecondition = (plan: Plan): boolean => conditionsOf(plan.subject.contracts).length > 0;

/** C that hands the runtime a table of the functions, in the order of `plans`. Inputs come later, as data. */
export function writeDriver(plans: Plan[]): string {
  const table = plans.map(
    (plan, index) => `  { ${hasPrecondition(plan) ? `ordeal_accepts_${index}` : '0'}, ordeal_call_${index} },\n`,
  );
  return [
    PRELUDE,
    ...plans.map(callFunction),
    ...plans.flatMap((plan, index) => (hasPrecondition(plan) ? acceptsFunction(plan, index) : [])),
    `static const struct ordeal_function ordeal_functions[] = {\n${table.join('')}  { 0, 0 }\n};\n`,
    'int main(void) { return ordeal_drive(ordeal_functions); }\n',
  ].join('\n');
}
