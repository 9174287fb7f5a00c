// `npm start`: makes the extension, tortures an example, and says what to do next.
import path from 'node:path';
import { fail, manifest, root, run } from './lib/project.mjs';

const EXAMPLE = 'test-fixtures/examples/commands';
const FOUND_BUGS = 1;

console.log(`This example has bugs on purpose.\n\n$ ordeal run ${EXAMPLE}\n`);
const { exitCode } = await run(process.execPath, [manifest.bin.ordeal, 'run', EXAMPLE], { reject: false });
if (exitCode !== FOUND_BUGS) fail(`\nThe example did not run as it should. Try: node ${manifest.bin.ordeal} doctor`);

await run(process.execPath, ['scripts/package.mjs'], { stdout: 'ignore' });
console.log(`
Ordeal is built. To use it on your own code:

  in VS Code     code --install-extension ${path.relative('.', path.join(root, 'ordeal.vsix'))}
                 then open a C file and run "Torture This File"
  in a terminal  npm link
                 then run "ordeal run" in your program's folder`);
