import os from 'node:os';
import path from 'node:path';

/** Where Ordeal keeps what it can make again. The folder may not exist yet. */
export function cacheFolder(): string {
  const configured = process.env.XDG_CACHE_HOME;
  // The XDG specification has a relative path ignored.
  return path.join(
    configured && path.isAbsolute(configured) ? configured : path.join(os.homedir(), '.cache'),
    'ordeal',
  );
}
