import fs from 'node:fs';
import path from 'node:path';
import { type Elf, readElf } from '../binary/elf';
import { UserError } from '../user-error';
import { statOf, unlessUnreadable } from './files';
import type { Candidate } from './select';
import type { Site } from './site';

const SET_ID_BITS = 0o6000;
const SANITIZER_LIBRARY = /^lib(asan|tsan|lsan|hwasan|clang_rt\.(a|t|m|l|hwa)san)/;
const SANITIZER_SYMBOL = /^__(asan|tsan|msan|lsan|hwasan)_init$/;

/** Why the runtime cannot be loaded into a program, and what to do about it. */
function obstacle(elf: Elf, mode: number): string | undefined {
  if (elf.machine !== process.arch)
    return `is built for another architecture than this machine's (${process.arch}). Rebuild it here`;
  if (elf.type !== 'executable') return 'is a library or an object file, not a program. Name a program that uses it';
  if (!elf.interpreter) return 'is statically linked, so Ordeal cannot enter it. Link it without -static';
  if (elf.interpreter.includes('musl'))
    return 'is linked with musl, and Ordeal works only with glibc. Link it with glibc';
  if (mode & SET_ID_BITS)
    return 'is setuid or setgid, so the system will not let Ordeal enter it. Use a copy without that bit';
  if (
    elf.needed.some((name) => SANITIZER_LIBRARY.test(name)) ||
    elf.symbols.some(({ name }) => SANITIZER_SYMBOL.test(name))
  )
    return 'is linked with a sanitizer, which has an allocator of its own. Rebuild it without -fsanitize';
  if (!(mode & 0o111)) return 'has no permission to run. Give it one with chmod +x';
  return undefined;
}

/** A program that runs as it is, with the runtime preloaded. */
export function prebuiltProgram(site: Site, file: string, name = path.basename(file)): Candidate {
  const status = statOf(file);
  if (!status) throw new UserError(`The program ${file} does not exist. Build it first, or mend its path.`);
  const elf = unlessUnreadable(() => readElf(file));
  if (!elf)
    throw new UserError(`${name} is not a C file, a header or an ELF executable. Name one of those, or a folder.`);
  const reason = obstacle(elf, status.mode);
  if (reason) throw new UserError(`${name} ${reason}, or name its C file.`);
  if (!elf.hasDebugSection('.debug_line'))
    site.notices.push({
      code: 'no-debug-info',
      message: `${name} has no debug information, so findings name no source line, and "// ordeal:" comments do not apply. Build it with -g, or name its C file.`,
    });
  const executable = fs.realpathSync.native(file);
  return { name, aliases: [], files: [], tests: [], prebuilt: true, executable: () => Promise.resolve(executable) };
}

/** A program may have been built where its sources no longer are. The longest end of the path that fits is taken. */
export function movedSource(workspace: string, debugPath: string): string | undefined {
  if (path.isAbsolute(debugPath) && statOf(debugPath)) return undefined;
  const parts = path
    .normalize(debugPath)
    .split('/')
    .filter((part) => part !== '' && part !== '..');
  return parts
    .map((_, index) => parts.slice(index).join('/'))
    .find((file) => statOf(path.join(workspace, file))?.isFile());
}
