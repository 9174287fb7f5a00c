// The shapes of the files that are read back. Unknown fields pass, since the formats only ever grow.
import * as z from 'zod';
import { KINDS, type Notice, type Report } from '../model';
import type { Baseline } from './baseline';

const count = z.int().nonnegative();
const text = z.string();
const version = z.literal(1, 'this Ordeal reads only version 1');
const severity = z.enum(['error', 'warning', 'information']);
const location = z.looseObject({
  file: text,
  line: count,
  column: z.int().positive().optional(),
  endLine: count.optional(),
  endColumn: z.int().positive().optional(),
});
const stack = z.array(location.extend({ function: text }));
const suggestion = z.looseObject({ comment: text, file: text, line: count }).optional();
const role = z.enum(['failed', 'allocated', 'declared', 'freed', 'kept', 'used', 'thread']);
/** A list that a report of only the documented essentials leaves out. */
const list = <T extends z.ZodType>(item: T): z.ZodDefault<z.ZodArray<T>> => z.array(item).default([]);

const finding = z.looseObject({
  id: text,
  kind: z.enum(KINDS),
  severity,
  message: text,
  location,
  stack: stack.default([]),
  triggers: z.array(z.looseObject({ call: text, stack, persistent: z.boolean().optional() })),
  related: list(z.looseObject({ role, message: text, location, stack })),
  scenarios: list(text),
  blocks: count.optional(),
  output: text.optional(),
  suggestion,
});

const plainRun = z.looseObject({
  program: text,
  scenario: text,
  ending: text,
  allocations: count,
  frees: count,
  bytes: z.number(),
  ms: z.number(),
  stdout: text,
  stderr: text,
});

const failure = z.looseObject({
  message: text,
  problems: list(z.looseObject({ message: text, location: location.optional() })),
  command: text.optional(),
  output: text.optional(),
  choices: z.array(text).optional(),
});

const noticeCode = z.custom<Notice['code']>((code) => typeof code === 'string');

export const reportSchema: z.ZodType<Report> = z.looseObject({
  version,
  verdict: z.enum(['clean', 'findings', 'error', 'incomplete']),
  points: z.looseObject({ total: count, tried: count }),
  timings: z.looseObject({ buildMs: z.number(), runMs: z.number(), totalMs: z.number() }),
  findings: z.array(finding),
  incomplete: z.boolean().optional(),
  accepted: z.array(finding).optional(),
  plainRuns: list(plainRun),
  denied: list(z.looseObject({ call: text, subject: text })),
  notices: list(z.looseObject({ code: noticeCode, message: text, location: location.optional(), suggestion })),
  functions: list(z.looseObject({ function: text, location, inputs: count })),
  skipped: list(z.looseObject({ function: text, location, reason: text })),
  programs: list(z.looseObject({ name: text, files: z.array(text) })),
  coverage: z
    .array(z.looseObject({ call: text, location, points: count, tried: count, scenarios: z.array(text) }))
    .optional(),
  shard: z
    .looseObject({ index: z.int().positive(), count: z.int().max(999_999) })
    .refine((shard) => shard.index <= shard.count, 'the index is above the count')
    .optional(),
  error: failure.optional(),
});

/** A report will do too. */
export const baselineSchema: z.ZodType<Baseline> = z.looseObject({
  version,
  findings: z.array(z.looseObject({ id: text, severity })),
});
