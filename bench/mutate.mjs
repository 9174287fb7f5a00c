// What a mutant costs, beside compiling the program once: node bench/mutate.mjs
import path from 'node:path';
import { root } from '../scripts/lib/project.mjs';
import { command, compile, race, tell, workspaceOf } from './lib/measure.mjs';

for (const name of ['line-reader', 'largest-square', 'commands']) {
  const cwd = workspaceOf(path.join(root, 'test-fixtures/examples', name));
  const eachMutant = () => {
    const { mutants, verdict, wholeMs } = command(cwd, ['mutate', '--format=json']);
    if (verdict !== 'passed') throw new Error(`${name}: ${verdict}`);
    return wholeMs / mutants.length;
  };
  const compiling = () => {
    const start = performance.now();
    compile(cwd, []);
    return performance.now() - start;
  };
  tell(`${name}, one mutant beside compiling the program`, ...race([eachMutant, compiling], 3));
}
