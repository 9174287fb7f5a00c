import type { Node } from 'web-tree-sitter';
import type { CType } from '../../binary/dwarf/types';
import type { Location } from '../../model';
import type { StatedContract } from '../../source/annotations';
import type { SourceFunction } from '../../source/definitions';
import { withRegion } from '../../source/regions';
import type { SourceFile } from '../../source/sources';
import { Bodies, field, isField, type Body, type Call } from './bodies';
import { literalsOf, type Literals } from './literals';
import { pointerStep } from './pointer-uses';
import { readCompiled, type Compiled, type Signature } from './signatures';
import { traceParameter, type Usage } from './usage';
import { valueStep } from './value-uses';

export interface Parameter {
  name: string;
  type: CType;
  usage: Usage;
  /** What stands between the brackets of `uint8_t key[32]`, with a macro of the file's replaced. */
  declaredCount?: string;
}

/** All that is known about a function before it is called. */
export interface Subject {
  function: SourceFunction;
  signature: Signature;
  parameters: Parameter[];
  contracts: StatedContract[];
  literals: Literals;
  /** The functions of the file that it may call, directly or not, and itself. */
  reaches: string[];
  /** The calls in those functions. */
  calls: Call[];
  /** Whether it, or a function of the file that it calls, uses a global or static variable. */
  hasState: boolean;
  /** A global that it uses and that another function may have to set first. */
  dependsOn?: string;
  /** A global that it uses and that holds pointers, which are NULL until then. */
  pointsThrough?: string;
  /** Those of its calls that go through a function pointer in a global. */
  hooks: Call[];
}

export interface Skipped {
  function: string;
  location: Location;
  reason: string;
}

export function skipped({ name, location }: SourceFunction, reason: string): Skipped {
  return { function: name, location, reason };
}

export function conditionsOf(contracts: StatedContract[]): string[] {
  return contracts.flatMap(({ contract }) => (contract.kind === 'require' ? contract.condition : []));
}

function readParameter({ name, type }: Signature['parameters'][number], body: Body, bodies: Bodies): Parameter {
  const usage = traceParameter(bodies, body, name, type.kind === 'pointer' ? pointerStep : valueStep);
  const declaration = body.parameters[body.function.parameters.indexOf(name)];
  const count = field(declaration?.descendantsOfType('array_declarator').at(-1), 'size')?.text;
  return { name, type, usage, declaredCount: count && (bodies.macros.get(count) ?? count) };
}

const isCalled = (node: Node): boolean => node.parent !== null && isField(node.parent, 'function', node);

function globalsUsed(reachable: Body[], { variables }: Compiled): string[] {
  return reachable.flatMap(({ occurrences, function: { parameters } }) =>
    [...occurrences]
      .filter(([name]) => variables.has(name) && !parameters.includes(name))
      .filter(([, nodes]) => !nodes.every(isCalled))
      .map(([name]) => name),
  );
}

function readSubject(
  body: Body,
  signature: Signature,
  file: { bodies: Bodies; compiled: Compiled; contracts: StatedContract[] },
): Subject {
  const { bodies, compiled } = file;
  const contracts = file.contracts.filter((stated) => stated.function.location.line === body.function.location.line);
  const reachable = bodies.reachableFrom(body);
  const calls = reachable.flatMap((each) => each.calls);
  const globals = globalsUsed(reachable, compiled);
  return {
    function: body.function,
    signature,
    parameters: signature.parameters.map((parameter) => readParameter(parameter, body, bodies)),
    contracts,
    literals: literalsOf(reachable, conditionsOf(contracts), bodies),
    reaches: reachable.map((each) => each.function.name),
    calls,
    hasState:
      globals.length > 0 || reachable.some((each) => each.body.descendantsOfType('storage_class_specifier').length > 0),
    dependsOn: globals.find((name) => !compiled.variables.get(name)?.isArray),
    pointsThrough: globals.find((name) => compiled.variables.get(name)?.holdsPointers),
    hooks: calls.filter(({ name }) => compiled.variables.has(name)),
  };
}

/** Joins the compiler's view of each function in a file with what its text says. */
export async function readSubjects(
  source: SourceFile,
  object: string,
): Promise<{ subjects: Subject[]; skipped: Skipped[] }> {
  const compiled = readCompiled(object);
  const { contracts } = await source.annotations();
  return withRegion(source, { start: 0, end: source.text.length }, (region) => {
    const bodies = new Bodies(region);
    const result = { subjects: [] as Subject[], skipped: [] as Skipped[] };
    const signatures = new Map(compiled.signatures.map((signature) => [signature.name, signature]));
    for (const name of new Set(bodies.definitions.map((definition) => definition.function.name))) {
      const signature = signatures.get(name);
      const candidates = bodies.named(name);
      const body = candidates.findLast((each) => each.function.fromLine <= (signature?.line ?? 0)) ?? candidates[0];
      if (name === 'main' || !body) continue;
      if (signature) result.subjects.push(readSubject(body, signature, { bodies, compiled, contracts }));
      else result.skipped.push(skipped(body.function, 'this build does not compile it under that name'));
    }
    return result;
  });
}
