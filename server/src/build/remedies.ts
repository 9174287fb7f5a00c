import { inlineAmong } from './c-text';
import { BuildError, undefinedSymbols } from './diagnostics';
import { isCode } from './files';
import type { Remedy } from './flags';
import type { Site } from './site';

function remedyFor(site: Site, output: string): Remedy | undefined {
  // A variable that a header defines for every file lands in .bss; compilers before gcc 10 merged the copies.
  if (
    /multiple definition of .*\(\.bss|\(\.bss.*multiple definition of|multiple definition of .*\.h:\d+: first|duplicate symbol/.test(
      output,
    )
  )
    return 'common';
  const code = site.mirror.files(isCode).map((file) => site.mirror.pathOf(file));
  return inlineAmong(undefinedSymbols(output), code).length > 0 ? 'inline' : undefined;
}

/** Tries again with other flags when a link fails in a way that they can mend. Flags that helped are kept. */
export async function withRemedies<T>(site: Site, attempt: () => Promise<T>): Promise<T> {
  try {
    return await attempt();
  } catch (error) {
    const { state } = site.store;
    const before = state.remedies;
    const remedy = error instanceof BuildError && remedyFor(site, error.result.output);
    if (!remedy || before.includes(remedy)) throw error;
    await site.tools.settle();
    state.remedies = [...before, remedy];
    site.notices = [];
    try {
      return await withRemedies(site, attempt);
    } catch (next) {
      state.remedies = before;
      throw next;
    }
  }
}
