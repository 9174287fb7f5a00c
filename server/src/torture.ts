import type { Observer, Replay, Report, TortureRequest } from './model';

/** Builds and tortures what the request names. Whatever the user can mend comes back as a report, not as a throw. */
export declare function torture(request: TortureRequest, observer?: Observer): Promise<Report>;

/** Finds the finding again and sets its run up. With `stopAtFailure` the program traps just after the failing call. */
export declare function prepareReplay(
  request: TortureRequest,
  id: string,
  options: { stopAtFailure: boolean; signal?: AbortSignal },
): Promise<Replay>;
