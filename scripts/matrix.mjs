// Runs the fixtures with other toolchains: node scripts/matrix.mjs [--release] [--quick] [TOOLCHAIN...]
//   gcc, clang-15      a compiler on PATH
//   gcc=16, clang=23   that version, from conda-forge
//   debian:trixie      that release's glibc, with its gcc and its clang
// With --release, Ordeal's own binaries are the portable ones of the published .vsix.
// With --quick, failure runs are made in the default way only.
import path from 'node:path';
import { parseArgs } from 'node:util';
import { installTools } from './lib/conda.mjs';
import { enterDebian } from './lib/debian.mjs';
import { buildPortable } from './lib/portable.mjs';
import { root, run } from './lib/project.mjs';

const TOOLCHAINS = ['gcc', 'clang', 'gcc=16', 'clang=23', 'debian:bullseye', 'debian:trixie'];
const FIXTURES = ['node', 'node_modules/vitest/vitest.mjs', 'run', '--reporter=dot', 'server/test/cases'];
// Before version 12, gcc cannot fill unset locals with a pattern, which one case relies on.
const FILL_PROBE = ['-ftrivial-auto-var-init=pattern', '-fsyntax-only', '-xc', '/dev/null'];
const NEEDS_FILL = 'unset-local-pointer';

const { values, positionals } = parseArgs({
  options: { release: { type: 'boolean' }, quick: { type: 'boolean' } },
  allowPositionals: true,
});
const project = values.release ? await buildPortable() : root;
if (!values.release) await run(process.execPath, ['scripts/build.mjs']);
const rows = [];

async function tryCompiler(name, runThere, compiler) {
  const env = { ...compiler, ...(values.quick && { ORDEAL_STRATEGIES: 'rollback' }) };
  await runThere([env.CC, '--version'], env);
  const cannotFill = (await runThere([env.CC, ...FILL_PROBE], env)).failed;
  const { failed } = await runThere([...FIXTURES, ...(cannotFill ? ['-t', `^(?!.*${NEEDS_FILL})`] : [])], env);
  rows.push({ name: cannotFill ? `${name}, without ${NEEDS_FILL}` : name, failed });
}

const runHere = ([command, ...args], env) => run(command, args, { cwd: project, env, reject: false });

for (const toolchain of positionals.length > 0 ? positionals : TOOLCHAINS) {
  console.log(`\n== ${toolchain}`);
  if (toolchain.startsWith('debian:')) {
    const runThere = await enterDebian(toolchain.split(':')[1], values.release && path.join(project, 'dist'));
    if (!values.release && (await runThere(['node', 'scripts/build.mjs'])).failed)
      rows.push({ name: `${toolchain}, building Ordeal`, failed: true });
    else for (const CC of ['gcc', 'clang']) await tryCompiler(`${toolchain} ${CC}`, runThere, { CC });
  } else if (toolchain.includes('=')) {
    const bin = path.join(await installTools([toolchain]), 'bin');
    await tryCompiler(toolchain, runHere, { CC: toolchain.split('=')[0], PATH: `${bin}:${process.env.PATH}` });
  } else {
    await tryCompiler(toolchain, runHere, { CC: toolchain });
  }
}

for (const { name, failed } of rows) console.log(`${failed ? 'FAIL' : 'ok  '} ${name}`);
process.exitCode = rows.some(({ failed }) => failed) ? 1 : 0;
