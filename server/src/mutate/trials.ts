// Builds and tortures the program with changes in it.
import { build } from '../build/build';
import type { Config } from '../config/config';
import type { Finding, Report, TortureRequest } from '../model';
import type { SourceFile } from '../source/sources';
import { torture } from '../torture';
import { UserError } from '../user-error';
import { planted } from './plant';
import type { Lines } from './sites';
import type { Edit } from './syntax';

export interface Planting {
  source: SourceFile;
  edits: Edit[];
}

export interface Trial {
  report: Report;
  /** Those of the report, and those that were streamed on the way to it. */
  findings: Finding[];
}

/** Tortures, and stops as soon as `isEnough` says so of a finding. */
export async function tortureUntil(
  request: TortureRequest,
  signal: AbortSignal | undefined,
  isEnough: (finding: Finding) => boolean,
): Promise<Trial> {
  const enough = new AbortController();
  const streamed: Finding[] = [];
  const report = await torture(request, {
    signal: signal ? AbortSignal.any([signal, enough.signal]) : enough.signal,
    onFinding(finding) {
      streamed.push(finding);
      if (isEnough(finding)) enough.abort();
    },
  });
  return { report, findings: [...report.findings, ...streamed] };
}

export class Trials {
  constructor(
    private readonly request: TortureRequest,
    private readonly config: Config,
    /** A build that goes on without one of them has not succeeded. */
    private readonly programCount: number,
    readonly signal: AbortSignal | undefined,
  ) {}

  run(plantings: Planting[], first: Lines[], isEnough: (finding: Finding) => boolean): Promise<Trial> {
    return tortureUntil({ ...this.requestWith(plantings), first }, this.signal, isEnough);
  }

  hasRun({ report }: Trial): boolean {
    return report.verdict !== 'error' && report.programs.length >= this.programCount;
  }

  /** Throws once the work is cancelled, which would otherwise pass for a failed build. */
  async compiles(plantings: Planting[]): Promise<boolean> {
    try {
      const built = await build(this.requestWith(plantings), this.config, this.signal);
      await built.release();
      return built.programs.length + built.units.length >= this.programCount;
    } catch (error) {
      this.signal?.throwIfAborted();
      if (error instanceof UserError) return false;
      throw error;
    }
  }

  private requestWith(plantings: Planting[]): TortureRequest {
    const unsaved = new Map(this.request.unsaved);
    for (const source of new Set(plantings.map((planting) => planting.source))) {
      const edits = plantings.flatMap((planting) => (planting.source === source ? planting.edits : []));
      unsaved.set(source.file, planted(source, edits));
    }
    return { ...this.request, unsaved };
  }
}
