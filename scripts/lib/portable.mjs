import { execa } from 'execa';
import path from 'node:path';
import { installTools, OLDEST_GLIBC, PORTABLE_COMPILERS } from './conda.mjs';
import { binariesOf, buildCopy, fail, run } from './project.mjs';

const TRIPLE = 'x86_64-conda-linux-gnu';

/** Builds a copy of the project whose binaries load on old systems, and gives its folder. */
export async function buildPortable() {
  if (process.arch !== 'x64') fail('The release is built on x86-64. `npm run package` makes a .vsix for this machine.');

  const prefix = await installTools(PORTABLE_COMPILERS);
  const tool = (name) => path.join(prefix, 'bin', `${TRIPLE}-${name}`);
  const copy = await buildCopy({ CC: tool('gcc'), CXX: tool('g++'), LDFLAGS: '-static-libstdc++ -static-libgcc' });

  // The old system's own loader is the judge. It sees glibc alone, so a need for libstdc++ fails too.
  const oldLibraries = path.join(prefix, TRIPLE, 'sysroot/lib64');
  for (const binary of binariesOf(copy)) {
    await run(path.join(prefix, 'bin/patchelf'), ['--remove-rpath', binary]);
    const { all } = await execa(
      path.join(oldLibraries, 'ld-linux-x86-64.so.2'),
      ['--library-path', oldLibraries, binary],
      { env: { LD_TRACE_LOADED_OBJECTS: '1' }, all: true, reject: false },
    );
    const libraries = [...all.matchAll(/ => (\S+)/g)].map(([, library]) => library);
    if (/not found|error/.test(all) || !libraries.every((library) => library.startsWith(oldLibraries)))
      fail(`${path.basename(binary)} does not load with glibc ${OLDEST_GLIBC} alone:\n${all}`);
  }
  return copy;
}
