/** Milliseconds on a clock that never goes back. `performance` would take a millisecond to load. */
export const now = (): number => process.uptime() * 1000;
