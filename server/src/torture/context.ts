// What every part of one torture works with.
import os from 'node:os';
import type { Build, Program, Scenario } from '../build/types';
import { statOf } from '../build/files';
import { CONFIG_FILE, globMatcher, type Config } from '../config/config';
import { callTable } from '../engine/calls';
import type { CampaignSettings } from '../engine/campaign';
import { reachesOutside } from '../engine/lane';
import { Session, type SessionOptions } from '../engine/session';
import type { Site, Subject } from '../engine/types';
import { Collector } from '../findings/collector';
import { Hangs } from '../findings/hangs';
import { callName, type Viewpoint } from '../findings/judge';
import { Places } from '../findings/places';
import { FAMILIES, type Observer, type TortureRequest } from '../model';
import { Sources } from '../source/sources';
import { UserError } from '../user-error';
import { Tally } from './tally';

const DEFAULT_BUDGET_SECONDS = 10;
const DEFAULT_TIMEOUT_SECONDS = 5;

export class Context implements Viewpoint {
  readonly tally = new Tally();
  readonly sources: Sources;
  readonly places: Places;
  readonly hangs: Hangs;
  readonly collector: Collector;
  readonly strict: boolean;
  /** With the budget that all scenarios share. */
  readonly settings: CampaignSettings;

  constructor(
    readonly request: TortureRequest,
    readonly config: Config,
    readonly build: Build,
    readonly observer: Observer,
  ) {
    this.sources = new Sources(request.workspace, request.unsaved);
    this.places = new Places(request.workspace, build, this.sources);
    this.hangs = new Hangs(this.places);
    this.collector = new Collector(this.sources, globMatcher(config.exclude), observer.onFinding);
    this.strict = request.strict ?? config.strict ?? false;
    const budgetSeconds = request.budgetSeconds ?? config.budget ?? DEFAULT_BUDGET_SECONDS;
    this.settings = {
      families: request.families ?? config.fail ?? FAMILIES,
      timeoutMs: (request.timeoutSeconds ?? config.timeout ?? DEFAULT_TIMEOUT_SECONDS) * 1000,
      budgetMs: request.exhaustive ? Infinity : budgetSeconds * 1000,
      poolRedzones: request.poolRedzones ?? config.poolRedzones,
      strategy: request.strategy,
      shard: request.shard,
      mayFail: this.siteFilter(),
      goesFirst: request.first?.length ? (site) => this.goesFirst(site) : undefined,
    };
  }

  subject(program: Program, scenario: Scenario): Subject {
    const { request, build, config } = this;
    const missing = config.allow.paths.find((allowed) => !statOf(allowed));
    if (missing) throw new UserError(`"allow" in ${CONFIG_FILE} names ${missing}, which does not exist. Create it.`);
    const unconfined = request.unconfined ?? false;
    return { workspace: request.workspace, build, program, scenario, allow: config.allow, unconfined };
  }

  openSession(subject: Subject, options: Partial<SessionOptions> = {}): Session {
    const { tally } = this;
    // Runs that share a real port or file would get in each other's way.
    const sharesWorld = reachesOutside(subject);
    return new Session(subject, {
      jobs: this.request.jobs ?? (sharesWorld ? 1 : os.availableParallelism()),
      hasSpareLane: this.request.jobs === undefined && !sharesWorld,
      knownHangs: this.hangs,
      signal: this.observer.signal,
      onSupervisorReport: ({ denied, limits }) => {
        for (const denial of denied) tally.deny(denial);
        for (const message of limits) tally.notice({ code: 'limit', message });
      },
      ...options,
    });
  }

  /** Notes how many of the site's points were tried. */
  count(site: Site, tried: number, scenario: string): void {
    this.tally.points.tried += tried;
    const [frame] = this.request.coverage ? this.places.frames(site.stack) : [];
    if (!frame) return;
    const location = { file: frame.file, line: frame.line, column: frame.column };
    this.tally.cover({ call: callName({ site }, this), location, points: site.count, tried, scenarios: [scenario] });
  }

  private siteFilter(): ((site: Site) => boolean) | undefined {
    const { skip, only } = this.config;
    if (only === undefined && skip.calls.length + skip.functions.length + skip.files.length === 0) return undefined;
    const unknown = skip.calls.find((name) => !callTable().some(({ names }) => names.includes(name)));
    if (unknown)
      throw new UserError(`"skip.calls" in ${CONFIG_FILE} names ${unknown}, which Ordeal never fails. Remove it.`);
    const isSkippedFile = globMatcher(skip.files);
    return ({ call, stack }) => {
      const functions = this.places.functions(stack);
      const file = this.places.frames(stack)[0]?.file;
      return (
        !call.names.some((name) => skip.calls.includes(name)) &&
        !functions.some((name) => skip.functions.includes(name)) &&
        !(file !== undefined && isSkippedFile(file)) &&
        (only === undefined || functions.includes(only))
      );
    };
  }

  private goesFirst({ stack }: Site): boolean {
    return this.places
      .frames(stack)
      .some(({ file, line }) =>
        this.request.first?.some((at) => at.file === file && at.fromLine <= line && line <= at.toLine),
      );
  }
}
