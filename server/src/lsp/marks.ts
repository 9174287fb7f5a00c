// The failable calls of a file: those that were tried, and those that no run reached.
import type { Range } from 'vscode-languageserver';
import type { Node } from 'web-tree-sitter';
import { failableCalls } from '../engine/calls';
import type { CallCoverage, Location } from '../model';
import type { SourceFile } from '../source/sources';
import type { Context } from './context';
import { argumentsOf, calleeOf } from './fixes/syntax';
import type { Result } from './results';

export interface ReachedCall extends Omit<CallCoverage, 'location'> {
  range: Range;
  result: Result;
}

const callsInSource = new WeakMap<SourceFile, Promise<Location[]>>();

/** These lie on error paths, so no scenario is missing if the plain run passes them by. */
function isComplaint(call: Node): boolean {
  const words = argumentsOf(call).map(({ text }) => text);
  return (
    words.includes('stderr') || (/^(write|dprintf)$/.test(calleeOf(call)) && /^(2|STDERR_FILENO)$/.test(words[0] ?? ''))
  );
}

function failableCallsIn(source: SourceFile): Promise<Location[]> {
  let calls = callsInSource.get(source);
  if (!calls) {
    const names = new Set(failableCalls());
    calls = source.collect((region) =>
      region.root
        .descendantsOfType('call_expression')
        .filter((call) => names.has(calleeOf(call)) && !isComplaint(call))
        .map((call) => source.locate(region.spanOf(call))),
    );
    callsInSource.set(source, calls);
  }
  return calls;
}

/** The newest run's count for each call. */
export function reachedCalls({ documents, results }: Context, uri: string): ReachedCall[] {
  const identity = documents.identity(uri);
  const calls = new Map<string, ReachedCall>();
  for (const result of results.all.toReversed()) {
    for (const { location, ...counts } of result.report?.coverage ?? []) {
      const range = result.snapshot.identity(location.file) === identity && result.snapshot.range(location);
      if (range) calls.set(`${range.start.line}:${range.start.character} ${counts.call}`, { ...counts, range, result });
    }
  }
  return [...calls.values()];
}

/** Calls that the run could have reached: it was built from this text, and did not call just one function. */
async function missedBy({ report, snapshot }: Result, identity: string | undefined): Promise<Range[]> {
  if (!report?.coverage || report.error) return [];
  const isHere = (file: string): boolean => snapshot.identity(file) === identity;
  const called = report.functions.filter(({ location }) => isHere(location.file));
  const file = called[0]?.location.file ?? report.programs.flatMap(({ files }) => files).find(isHere);
  const source = file === undefined ? undefined : snapshot.sources.get(file);
  if (!source) return [];
  let calls = await failableCallsIn(source);
  if (report.functions.length > 0) {
    const bodies = (await source.functions()).filter(({ name }) => called.some((one) => one.function === name));
    calls = calls.filter(({ line }) => bodies.some(({ fromLine, toLine }) => fromLine <= line && line <= toLine));
  }
  return calls.flatMap((call) => snapshot.range(call) ?? []);
}

export async function callMarks(context: Context, uri: string): Promise<{ tried: Range[]; unreached: Range[] }> {
  const identity = context.documents.identity(uri);
  const reached = reachedCalls(context, uri);
  const candidates = (await Promise.all(context.results.all.map((result) => missedBy(result, identity)))).flat();
  const isReached = ({ start, end }: Range): boolean =>
    reached.some(({ range }) => start.line <= range.start.line && range.start.line <= end.line);
  const onePerLine = (ranges: Range[]): Range[] => [...new Map(ranges.map((one) => [one.start.line, one])).values()];
  return {
    tried: onePerLine(reached.filter(({ tried }) => tried > 0).map(({ range }) => range)),
    unreached: onePerLine(candidates.filter((range) => !isReached(range))),
  };
}
