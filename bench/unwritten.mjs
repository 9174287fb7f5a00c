// What watching for unwritten reads adds to the plain run of a program that has none: node bench/unwritten.mjs
import path from 'node:path';
import { ordeal, programs, race, tell, workspaceOf } from './lib/measure.mjs';

const cwd = workspaceOf(path.join(programs, 'fresh.c'));
const plainRun = (work, prefix) => () =>
  ordeal(cwd, ['--fail=process', '--jobs=1', 'fresh.c', '--', String(work)], prefix).plainRuns[0].ms;

for (const [work, name] of ['tree', 'numbers', 'bytes', 'copies'].entries())
  tell(name, ...race([plainRun(work, []), plainRun(work, ['env', 'CLEARED=1'])]), { goal: 1.3 });
