import { asset } from '../assets';
import type { Compiler } from './compilers';

/** Flags that a build gets only after its link has shown the need, because each of them costs something. */
export type Remedy = 'common' | 'inline';

/** Gives C99 `inline` functions the bodies that only an optimiser would have made needless. */
export const INLINE_FLAGS = { compile: ['-fgnu89-inline'], link: ['-Wl,--allow-multiple-definition'] };

/** Puts its compilation's id in each object, so that any library or program shows what it is made from. */
export const MARK_HEADER = String.raw`#pragma GCC system_header
#ifdef __ASSEMBLER__
.pushsection .ordeal,"",%progbits
.asciz ORDEAL_MARK
.popsection
#else
#define ORDEAL_QUOTE(text) #text
#define ORDEAL_QUOTED(text) ORDEAL_QUOTE(text)
__asm__(".pushsection .ordeal,\"\",%progbits\n.asciz " ORDEAL_QUOTED(ORDEAL_MARK) "\n.popsection");
#endif
`;

const words = (text: string): string[] => text.trim().split(/\s+/);

/** Options whose value is the next word. */
export const WITH_VALUE = words(`
  -o -x -I -D -U -L -l -B -T -u -e -z -A -MF -MT -MQ -MJ -include -imacros -isystem -iquote -idirafter -iprefix
  -iwithprefix -iwithprefixbefore -isysroot --sysroot -target -arch --param -mllvm -Xclang -Xlinker -Xassembler
  -Xpreprocessor -include-pch -aux-info -dumpbase -dumpdir -specs`);

/** Patterns for options that would hide a bug, break the instrumentation, or stop a build over a warning. */
const DROPPED = words(`
  -O* -g -g[0-9dglmnsz]* -gcodeview -s -static -static-pie -static-lib*san -shared-lib*san -flto* -ffat-lto-objects
  -fwhole-program -fuse-linker-plugin -fsanitize* -fno-sanitize* -fanalyzer -fhardened -fstack-protector*
  -fstack-clash-protection -fsplit-stack -fcommon -fomit-frame-pointer -momit-leaf-frame-pointer -fbuiltin*
  -ftrivial-auto-var-init=* -fno-asynchronous-unwind-tables -fno-unwind-tables -f*-prefix-map=* -fdebug-compilation-dir*
  -fdebug-types-section -fdiagnostics-* -fcolor-diagnostics -fmessage-length=* -fprofile-* -ftest-coverage
  -fcoverage-mapping --coverage -pg -p -save-temps* -w -W -W[!lap]* -W[lap][!,]* -pedantic* --pedantic*
  -D_FORTIFY_SOURCE* -Wp,-D_FORTIFY_SOURCE* -Wp,-U_FORTIFY_SOURCE,-D_FORTIFY_SOURCE*
  -Wl,-s -Wl,-S -Wl,-x -Wl,--strip-* -Wl,--discard-all -Wl,--fatal-warnings -Wl,--compress-debug-sections* -Wl,--icf=*
  -Xlinker-s -Xlinker--strip-* -lc -lpthread -lrt -ldl -lasan -lubsan -ltsan -llsan -lefence -ljemalloc -ltcmalloc* -lmimalloc`);

export function checkingFlags({ family, version }: Compiler): string[] {
  const shadowOffset = process.arch === 'arm64' ? '0x1000000000' : '0x7fff8000';
  const settings = ['asan-stack=1', 'asan-globals=1', 'asan-instrumentation-with-call-threshold=100000'];
  const shared = words(
    '-fsanitize=kernel-address -fsanitize-recover=kernel-address -fno-sanitize-address-use-after-scope',
  );
  if (family === 'clang') {
    // By default clang leaves a store unchecked after a load of the same place, and the bytes would stay unwritten.
    const all = [...settings, 'asan-opt-same-temp=0', `asan-mapping-offset=${shadowOffset}`];
    return [...shared, ...all.flatMap((setting) => ['-mllvm', `-${setting}`]), '-ftrivial-auto-var-init=pattern'];
  }
  return [
    ...shared,
    `-fasan-shadow-offset=${shadowOffset}`,
    ...[...settings, 'asan-instrument-allocas=1', 'asan-use-after-return=0'].map((setting) => `--param=${setting}`),
    ...(version >= 12 ? ['-ftrivial-auto-var-init=pattern'] : []),
  ];
}

/** What native/compiler does to each command of this compiler. */
export function compilerPlan(compiler: Compiler, remedies: Remedy[], markHeader: string): Record<string, string[]> {
  const isGcc = compiler.family === 'gcc';
  const inline = remedies.includes('inline') ? INLINE_FLAGS : { compile: [], link: [] };
  return {
    compiler: [compiler.path],
    // A command with one of these words, or with a source or folder among the probes, is passed on as it is.
    untouched: words('- -E -M -MM -S -fsyntax-only --version --help* -print-* --print-* -dump[vms]* -### /dev/null'),
    probes: words('*/CMakeFiles/* */meson-private* conftest.* */conftest.*'),
    withValue: WITH_VALUE,
    dropped: DROPPED,
    sources: words('*.c *.cc *.cpp *.cxx *.c++ *.C *.S -xc -xc++ -xassembler-with-cpp'),
    everyLanguage: [
      ...words('-O0 -g -gcolumn-info -fno-omit-frame-pointer -fno-stack-protector -U_FORTIFY_SOURCE'),
      process.arch === 'arm64' ? '-mbranch-protection=none' : '-fcf-protection=none',
      ...(isGcc ? [] : ['-Qunused-arguments']),
      ...(isGcc && compiler.version >= 11 ? ['-fdiagnostics-column-unit=byte'] : []),
      ...['-include', markHeader],
    ],
    // C++ gets no checks: its exceptions would leave the stack's guards behind.
    cOnly: [...checkingFlags(compiler), remedies.includes('common') ? '-fcommon' : '-fno-common', ...inline.compile],
    // Without builtins, a call of an undeclared `malloc` would cut its result down to an int. Such files, and others
    // that only newer compilers refuse, get a second try.
    strict: ['-fno-builtin', '-Werror=implicit-function-declaration'],
    lenient: isGcc
      ? ['-w', ...(compiler.version >= 14 ? ['-fpermissive'] : [])]
      : words(
          '-w -Wno-implicit-function-declaration -Wno-implicit-int -Wno-int-conversion -Wno-incompatible-function-pointer-types -Wno-return-type',
        ),
    // The runtime comes before libc but after the user's libraries, whose own `getline` must still win.
    // Without builtins even `fabs` needs libm.
    // A compiler with a sysroot of its own, such as conda's, may know an older glibc than the runtime was built for.
    link: [
      '-Wl,--allow-shlib-undefined',
      '-Wl,-z,now,--push-state,--no-as-needed',
      asset('libordeal.so'),
      '-Wl,--as-needed',
      '-pthread',
      '-lm',
      '-lutil',
      '-lrt',
      '-ldl',
      '-Wl,--pop-state',
      ...inline.link,
    ],
  };
}
