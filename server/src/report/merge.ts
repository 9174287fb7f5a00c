// Joins the reports of shards into the report that one machine would have given.
import type { Finding, Location, Notice, Report } from '../model';
import { UserError } from '../user-error';
import { everyFinding } from './baseline';
import { compareFindings } from './order';
import { isIncomplete, SEVERITY_RANK, verdictOf } from './verdict';

/** A report, and the name that the user knows it by. */
export interface NamedReport {
  name: string;
  report: Report;
}

const LISTED_SHARDS = 10;

function groups<T>(items: T[], key: (item: T) => unknown): [T, ...T[]][] {
  const byKey = new Map<string, [T, ...T[]]>();
  for (const item of items) {
    const text = JSON.stringify(key(item));
    const group = byKey.get(text);
    if (group) group.push(item);
    else byKey.set(text, [item]);
  }
  return [...byKey.values()];
}

function distinct<T>(items: T[], key: (item: T) => unknown = (item) => item): T[] {
  return groups(items, key).map(([first]) => first);
}

const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);
const spot = ({ file, line, column }: Location): unknown => [file, line, column];
const shardOf = ({ report }: NamedReport): NonNullable<Report['shard']> => report.shard ?? { index: 1, count: 1 };
const needsFailure = (finding: Finding): boolean => finding.triggers.length > 0;

/** The sighting that tells the story is the most severe, then the one that needs no failure, then the biggest leak. */
function joinSightings(sightings: [Finding, ...Finding[]]): Finding {
  const ranked = sightings.toSorted(
    (a, b) =>
      SEVERITY_RANK[b.severity] - SEVERITY_RANK[a.severity] ||
      Number(needsFailure(a)) - Number(needsFailure(b)) ||
      (b.blocks ?? 0) - (a.blocks ?? 0),
  );
  // A call that is enough when it fails once is not listed as persistent too.
  const triggers = groups(
    ranked.flatMap((sighting) => sighting.triggers),
    ({ call, stack }) => [call, stack.map(spot)],
  ).map((same) => same.find((trigger) => !trigger.persistent) ?? same[0]);
  return {
    ...ranked[0]!,
    triggers: sightings.every(needsFailure) ? triggers : [],
    scenarios: distinct(sightings.flatMap((sighting) => sighting.scenarios)),
  };
}

/** What shows that the shards together are not the whole of one run. */
function gaps(shards: NamedReport[]): string[] {
  const { count } = shardOf(shards[0]!);
  const byIndex = groups(shards, (shard) => shardOf(shard).index);
  const present = new Set(shards.map((shard) => shardOf(shard).index));
  const missing = Array.from({ length: count }, (_, index) => index + 1).filter((index) => !present.has(index));
  const names = (some: NamedReport[]): string => some.map(({ name }) => name).join(', ');
  const versions = distinct(shards, ({ report }) => [report.points.total, report.programs]);
  return [
    ...missing.slice(0, LISTED_SHARDS).map((index) => `Shard ${index}/${count} is missing. Add its report.`),
    ...(missing.length > LISTED_SHARDS ? [`${missing.length - LISTED_SHARDS} more shards are missing.`] : []),
    ...byIndex
      .filter((same) => same.length > 1)
      .map((same) => `Shard ${shardOf(same[0]).index}/${count} is repeated: ${names(same)}. Give each shard once.`),
    ...(versions.length > 1
      ? [
          `These reports differ in their programs or their number of points: ${names(versions)}. ` +
            'Run every shard on the same sources with the same options.',
        ]
      : []),
  ];
}

export function mergeReports(inputs: [NamedReport, ...NamedReport[]]): Report {
  const failed = inputs.filter(({ report }) => report.verdict === 'error');
  const shards = inputs.filter((input) => !failed.includes(input)).sort((a, b) => shardOf(a).index - shardOf(b).index);
  if (shards.length === 0) return { ...inputs[0].report, shard: undefined };
  const [one, other] = distinct(shards, (shard) => shardOf(shard).count);
  if (other)
    throw new UserError(
      `${one!.name} is from a run in ${shardOf(one!).count} shares, and ${other.name} from one in ` +
        `${shardOf(other).count}. Merge only reports that were made with the same N in --shard I/N.`,
    );

  const losses = [
    ...failed.map(({ name, report }) => `${name} tested nothing: ${report.error?.message ?? 'it gives no reason.'}`),
    ...gaps(shards),
  ].map((message): Notice => ({ code: 'lost', message }));
  const all = shards.map(({ report }) => report);
  const once = distinct(shards, (shard) => shardOf(shard).index).map(({ report }) => report);
  const sightings = all.flatMap(everyFinding);
  const joined = groups(sightings, ({ id }) => id)
    .map(joinSightings)
    .sort(compareFindings);
  const unaccepted = new Set(all.flatMap((report) => report.findings.map(({ id }) => id)));
  const findings = joined.filter(({ id }) => unaccepted.has(id));
  const incomplete = losses.length > 0 || all.some(isIncomplete);
  const longest = (field: keyof Report['timings']): number => Math.max(...all.map((report) => report.timings[field]));
  const calls = groups(
    once.flatMap((report) => report.coverage ?? []),
    ({ call, location }) => [call, spot(location)],
  );

  return {
    version: 1,
    verdict: verdictOf(findings, incomplete),
    points: {
      total: Math.max(...all.map(({ points }) => points.total)),
      tried: sum(once.map(({ points }) => points.tried)),
    },
    timings: { buildMs: longest('buildMs'), runMs: longest('runMs'), totalMs: longest('totalMs') },
    findings,
    incomplete,
    ...(all.some((report) => report.accepted) && { accepted: joined.filter(({ id }) => !unaccepted.has(id)) }),
    plainRuns: distinct(
      all.flatMap((report) => report.plainRuns),
      ({ program, scenario }) => [program, scenario],
    ),
    denied: distinct(all.flatMap((report) => report.denied)),
    notices: [...distinct(all.flatMap((report) => report.notices)), ...losses],
    functions: distinct(all.flatMap((report) => report.functions)),
    skipped: distinct(all.flatMap((report) => report.skipped)),
    programs: distinct(all.flatMap((report) => report.programs)),
    ...(calls.length > 0 && {
      coverage: calls.map((same) => ({ ...same[0], tried: sum(same.map(({ tried }) => tried)) })),
    }),
  };
}
