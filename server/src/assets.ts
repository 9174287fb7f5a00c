import path from 'node:path';

// Bundled code lies beside its assets; under the test runner this file is in server/src.
const folder = path.basename(__dirname) === 'dist' ? __dirname : path.join(__dirname, '../../dist');

/** The path of a file that ships beside the bundles, such as the launcher or the runtime. */
export function asset(name: string): string {
  return path.join(folder, name);
}
