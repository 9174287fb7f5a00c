// Puts hooks into the text of one file.
import { isDeepStrictEqual } from 'node:util';
import { CONFIG_FILE, type Config } from '../config/config';
import type { Notice } from '../model';
import { badComment, checkContract } from '../source/annotations';
import { isPoolContract, parseContract } from '../source/contracts';
import { definitionsIn, type SourceFunction } from '../source/definitions';
import { splitIntoRegions, withRegion } from '../source/regions';
import { SourceFile } from '../source/sources';
import { UserError } from '../user-error';
import { hookText, type HookPlan } from './hook';
import { OWN_MALLOC, standardContracts } from './own-malloc';
import { obstacleTo, Planner, type Member } from './plan';
import { shapeOf } from './shape';
import type { Hook, PoolContract, PoolFacts } from './types';

type Setting = Config['pools'][number];

const OPENING_BRACE = 0x7b;

function settingError({ function: name }: Setting, problem: string): UserError {
  return new UserError(`The contract of ${name} under "pools" in ${CONFIG_FILE} is wrong. ${problem}`);
}

function contractOf(setting: Setting): PoolContract {
  const contract = parseContract(setting.contract.replace(/^\W*ordeal:/, ''));
  if (contract.kind === 'malformed') throw settingError(setting, contract.message);
  if (!isPoolContract(contract))
    throw settingError(setting, 'It must start with allocates, releases, resets or manages.');
  return contract;
}

/** Where a function of this name may be defined. */
function definitionPattern(name: string): RegExp {
  return new RegExp(String.raw`\b${name.replace(/\W/g, '\\$&')}\s*\)?\s*\([^{};]*\)[^{}()]*\{`, 'g');
}

async function membersOf(source: SourceFile, settings: Setting[]): Promise<Member[]> {
  const comments = (await source.annotations()).contracts.filter(({ contract }) => isPoolContract(contract));
  const contractsOf = (defined: SourceFunction): PoolContract[] => {
    const stated = comments
      .filter((comment) => isDeepStrictEqual(comment.function.location, defined.location))
      .map(({ contract }) => contract)
      .filter(isPoolContract);
    const set = settings.filter((setting) => setting.function === defined.name).map(contractOf);
    return [set, stated, standardContracts(defined)].find((contracts) => contracts.length > 0) ?? [];
  };
  const patterns = [OWN_MALLOC, ...settings.map((setting) => definitionPattern(setting.function))];
  const places = [
    ...comments.map((comment) => source.lineStart(comment.function.location.line)),
    ...patterns.flatMap((pattern) => Array.from(source.text.matchAll(pattern), ({ index }) => index)),
  ];
  // Of an amalgamation, only the pool's neighbourhood is parsed.
  const regions = splitIntoRegions(source).filter((_, index, all) =>
    places.some((place) => (all[index - 1]?.start ?? 0) <= place && place < (all[index + 1]?.end ?? Infinity)),
  );
  const members = regions.map((span) =>
    withRegion(source, span, (region) =>
      definitionsIn(region).map((definition) => {
        const contracts = contractsOf(definition.function);
        const block = contracts.find((contract) => contract.kind === 'releases')?.block;
        return { shape: shapeOf(region, definition, block), contracts };
      }),
    ),
  );
  return (await Promise.all(members)).flat();
}

async function checkSettings(members: Member[], settings: Setting[]): Promise<void> {
  for (const setting of settings)
    for (const member of members.filter(({ shape }) => shape.name === setting.function)) {
      const { globals } = member.shape;
      const problem = (await checkContract(contractOf(setting), member.shape, globals))?.message ?? obstacleTo(member);
      if (problem) throw settingError(setting, problem);
    }
}

/** Text and bytes part ways at the first byte that is not UTF-8, but they have the same braces. */
function insert(source: SourceFile, bytes: Buffer, plans: HookPlan[]): { bytes: Buffer; hooks: Hook[] } {
  const parts: Buffer[] = [];
  const hooks: Hook[] = [];
  let [inText, inBytes, copied, added] = [-1, -1, 0, 0];
  for (const plan of plans) {
    while (inText < plan.shape.brace)
      [inText, inBytes] = [source.text.indexOf('{', inText + 1), bytes.indexOf(OPENING_BRACE, inBytes + 1)];
    const text = Buffer.from(hookText(source.file, plan));
    const line = source.lineOf(inText);
    const lineStart = Math.max(bytes.lastIndexOf('\n', inBytes), bytes.lastIndexOf('\r', inBytes));
    const before = hooks.filter((hook) => hook.line === line).reduce((sum, { length }) => sum + length, 0);
    parts.push(bytes.subarray(copied, (copied = inBytes + 1)), text);
    const column = copied - lineStart + before;
    hooks.push({ function: plan.shape.name, line, column, offset: copied + added, length: text.length });
    added += text.length;
  }
  return { bytes: Buffer.concat([...parts, bytes.subarray(copied)]), hooks };
}

function adviceOn({ shape: { name, location, isNeverNull }, roles, resets }: HookPlan): Notice[] {
  if (roles.includes('resets') && resets.length === 0)
    return [badComment('Name the pool, here and after "from" where its blocks are allocated.', location)];
  if (!isNeverNull || !roles.includes('allocates') || roles.includes('unfailing') || roles.includes('shared'))
    return [];
  const message = `${name} is made to return NULL, which it never does by itself. If its callers may rely on that, add "unfailing" to its contract.`;
  return [{ code: 'build', message, location }];
}

export async function rewrite(
  file: string,
  bytes: Buffer,
  settings: Setting[],
): Promise<PoolFacts & { bytes: Buffer }> {
  const source = new SourceFile(file, bytes);
  const members = await membersOf(source, settings);
  await checkSettings(members, settings);
  const annotated = members.filter(({ contracts }) => contracts.length > 0).map(({ shape }) => shape.name);
  const notices: Notice[] = [];
  for (const member of members) {
    const obstacle = obstacleTo(member);
    if (obstacle) notices.push(badComment(obstacle, member.shape.location));
    if (obstacle) member.contracts = [];
  }
  const planner = new Planner(file, members);
  const plans = planner.plans();
  notices.push(...plans.flatMap(adviceOn));
  const beneath = planner.beneath().map(({ name }) => name);
  return { ...insert(source, bytes, plans), annotated, beneath, notices };
}
