// The report as a SARIF 2.1.0 log.
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import type * as Sarif from 'sarif';
import { version } from '../../../package.json';
import { type Finding, type Frame, type Kind, KINDS, type Location, type Report, type Severity } from '../model';
import { printable } from './printable';
import { sameLine, untoldTriggers } from './story';
import { isIncomplete } from './verdict';
import { denialSentence, skipSentence } from './words';

/** The folder that the log's paths start from, and the way from there to the workspace. */
export interface SourceRoot {
  folder: string;
  workspace: string;
}

const SCHEMA = 'https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json';
const ROOT_ID = '%SRCROOT%';
const MAX_CODE_FLOWS = 10;
const LEVELS: Record<Severity, Sarif.Result.level> = { error: 'error', warning: 'warning', information: 'note' };

const RULES: Record<Kind, [Severity, string]> = {
  leak: ['warning', 'A block of memory is lost: nothing points to it any more.'],
  unfreed: ['information', 'A block of memory is still allocated, and still reachable, at exit.'],
  'fd-leak': ['warning', 'A descriptor or stream is left open after a failed call.'],
  overrun: ['error', 'Memory is read or written past the end of a buffer.'],
  underrun: ['error', 'Memory is read or written before the start of a buffer.'],
  'use-after-free': ['error', 'A block is read or written after it was freed.'],
  'double-free': ['error', 'A block is freed twice.'],
  'invalid-free': ['error', 'A pointer that no allocator returned is freed.'],
  uninit: ['error', 'Bytes that were never written change what the program does.'],
  'null-deref': ['error', 'A null pointer is dereferenced.'],
  crash: ['error', 'The program is killed by a signal.'],
  abort: ['error', 'The program aborts, or an assertion fails.'],
  hang: ['error', 'The program waits or spins without end.'],
  'stray-signal': ['error', 'A signal is sent to a process that is not part of the program.'],
  stash: ['warning', "A borrowed buffer's address is kept past the call."],
  'const-write': ['error', 'A buffer that was passed as const is written.'],
  'silent-failure': ['information', 'A failed allocation changes the output, and the program reports success.'],
};

/** In SARIF's plain text, braces mark placeholders and `[text](target)` is a link. */
export function message(text: string): Sarif.Message {
  return { text: printable(text).replace(/[{}]/g, '$&$&').replaceAll('](', '] (') };
}

export function physicalLocation(location: Location, root: SourceRoot | undefined): Sarif.PhysicalLocation {
  const { file, line, column, endLine, endColumn } = location;
  const segments = path.join(root?.workspace ?? '.', file).split('/');
  return {
    artifactLocation: path.isAbsolute(file)
      ? { uri: pathToFileURL(file).href }
      : { uri: segments.map((name) => encodeURIComponent(Buffer.from(name).toString())).join('/'), uriBaseId: ROOT_ID },
    ...(line > 0 && { region: { startLine: line, startColumn: column, endLine, endColumn } }),
  };
}

function result(finding: Finding, root: SourceRoot | undefined): Sarif.Result {
  const at = (location: Location, text: string): Sarif.Location => ({
    physicalLocation: physicalLocation(location, root),
    message: message(text),
  });
  const flow = (steps: Sarif.Location[]): Sarif.CodeFlow => ({
    threadFlows: [{ locations: steps.map((location) => ({ location })) }],
  });
  const frames = (stack: Frame[]): Sarif.StackFrame[] =>
    stack.map((frame) => ({ location: at(frame, frame.function) }));

  const fault = at(finding.location, finding.message);
  const steps = finding.related.map((step) => at(step.location, step.message));
  const otherCauses = untoldTriggers(finding).flatMap(({ call, stack: [caller], persistent }) =>
    caller ? [at(caller, `${call} ${persistent ? 'keeps failing' : 'fails'} here`)] : [],
  );
  const inFunction = finding.stack.find((frame) => sameLine(frame, finding.location))?.function;
  return {
    ruleId: finding.kind,
    ruleIndex: KINDS.indexOf(finding.kind),
    level: LEVELS[finding.severity],
    message: message(finding.message),
    locations: [
      {
        physicalLocation: fault.physicalLocation,
        ...(inFunction && { logicalLocations: [{ name: inFunction, kind: 'function' }] }),
      },
    ],
    partialFingerprints: { 'ordealId/v1': finding.id },
    relatedLocations: steps.map((step, id) => ({ id, ...step })),
    codeFlows: [
      ...(steps.length > 0 || otherCauses.length === 0 ? [flow([...steps, fault])] : []),
      ...otherCauses.map((cause) => flow([cause, fault])),
    ].slice(0, MAX_CODE_FLOWS),
    ...(finding.stack.length > 0 && { stacks: [{ frames: frames(finding.stack) }] }),
    properties: { scenarios: finding.scenarios },
  };
}

export function notifications(
  report: Pick<Report, 'error' | 'notices'> & Partial<Pick<Report, 'denied' | 'skipped'>>,
  root: SourceRoot | undefined,
): Sarif.Notification[] {
  const tell = (level: Sarif.Notification.level, text: string, location?: Location): Sarif.Notification => ({
    level,
    message: message(text),
    ...(location && { locations: [{ physicalLocation: physicalLocation(location, root) }] }),
  });
  const { error, notices, denied = [], skipped = [] } = report;
  return [
    ...(error ? [tell('error', error.message)] : []),
    ...(error?.problems ?? []).map((problem) => tell('error', problem.message, problem.location)),
    ...notices.map((notice) => tell(notice.code === 'lost' ? 'warning' : 'note', notice.message, notice.location)),
    ...denied.map((denial) => tell('warning', denialSentence(denial))),
    ...skipped.map((skip) => tell('note', skipSentence(skip), skip.location)),
  ];
}

export function sarifLog(
  rules: Sarif.ReportingDescriptor[],
  root: SourceRoot | undefined,
  run: Partial<Sarif.Run>,
): Sarif.Log {
  return {
    $schema: SCHEMA,
    version: '2.1.0',
    runs: [
      {
        tool: { driver: { name: 'Ordeal', version, semanticVersion: version, rules } },
        ...(root && { originalUriBaseIds: { [ROOT_ID]: { uri: pathToFileURL(path.join(root.folder, '/')).href } } }),
        columnKind: 'utf16CodeUnits',
        ...run,
      },
    ],
  };
}

export function renderSarif(report: Report, root?: SourceRoot): Sarif.Log {
  const { verdict, points, shard, findings, accepted } = report;
  const results: Sarif.Result[] = [
    ...findings.map((finding) => ({
      ...result(finding, root),
      ...(accepted && { baselineState: 'new' as const, suppressions: [] }),
    })),
    ...(accepted ?? []).map((finding) => ({
      ...result(finding, root),
      baselineState: 'unchanged' as const,
      suppressions: [{ kind: 'external' as const, justification: 'Listed in the baseline.' }],
    })),
  ];
  const rules = KINDS.map((id) => {
    const [severity, text] = RULES[id];
    const help = { text: `${text} To see the run again: ordeal run, then ordeal replay with the finding's id.` };
    return {
      id,
      shortDescription: { text },
      fullDescription: { text },
      help,
      defaultConfiguration: { level: LEVELS[severity] },
    };
  });
  return sarifLog(rules, root, {
    invocations: [
      {
        executionSuccessful: verdict !== 'error' && !isIncomplete(report),
        toolExecutionNotifications: notifications(report, root),
      },
    ],
    // An empty list would say that the program was tested, and that every earlier finding is fixed.
    ...(verdict !== 'error' && { results }),
    properties: { verdict, points, shard },
  });
}
