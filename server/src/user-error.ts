import type { Failure } from './model';

/** Nothing could be tested, for a reason that the user can mend. */
export class UserError extends Error {
  readonly failure: Failure;

  constructor(message: string, details: Partial<Omit<Failure, 'message'>> = {}) {
    super(message);
    this.failure = { message, problems: [], ...details };
  }
}
