import fs from 'node:fs';
import path from 'node:path';
import { BuildError, undefinedSymbols } from '../diagnostics';
import { digest, isHeader, isLinkable, stampOf, statOf, unique } from '../files';
import type { Site } from '../site';
import type { ToolResult } from '../toolbox';
import type { ObjectFile } from './objects';
import { installedLibraries } from './system';

export interface LinkMemory {
  /** A digest of all that went in, and the stamp of what came out. */
  inputs: string;
  stamp: string;
  libraries: string[];
  unresolved: string[];
}

export interface LinkJob {
  /** Tells this executable from others of the same name. */
  key: string;
  name: string;
  objects: ObjectFile[];
  /** Gives an object that defines the symbols which nothing else does. Without it, they are an error. */
  fillIn?: (symbols: string[]) => Promise<ObjectFile>;
}

/** The stamps of the archives and objects that linker flags name. */
function libraryStamps(flags: string[]): string[] {
  const values = (option: string): string[] =>
    flags.flatMap((flag, index) => (flag.startsWith(option) ? flag.slice(2) || (flags[index + 1] ?? []) : []));
  const archives = values('-L').flatMap((folder) => values('-l').map((name) => `${folder}/lib${name}.a`));
  return [...flags.filter(isLinkable), ...archives].map((file) => stampOf(statOf(file)));
}

/** Links objects outside the mirror, with whichever installed libraries they turn out to need. */
export async function link(site: Site, job: LinkJob): Promise<{ executable: string; unresolved: string[] }> {
  const { store, tools, ledger, mirror } = site;
  const executable = path.join(tools.out, digest(job.key), job.name);
  const ids = job.objects.map(({ id }) => id);
  const inputs = digest(ids, libraryStamps(tools.anchored(site.config.ldflags)));
  const last = store.state.links.get(executable);
  if (last?.inputs === inputs && last.stamp === stampOf(statOf(executable)))
    return { executable, unresolved: last.unresolved };

  fs.mkdirSync(path.dirname(executable), { recursive: true });
  const objects = [...job.objects];
  let libraries = last?.libraries ?? [];
  const [compiler, ...flags] = tools.defaultCommand;
  const attempt = async (): Promise<ToolResult> => {
    const linkFlags = unique([...libraries, ...objects.flatMap((object) => object.linkFlags)]);
    const words = (name: (object: ObjectFile) => string): [string, ...string[]] => [
      compiler,
      ...flags,
      ...objects.map(name),
      ...linkFlags,
    ];
    const result = await tools.runCompiler([...words((object) => object.path), '-o', executable], mirror.tree);
    const named = (text: string, object: ObjectFile): string => text.replaceAll(object.path, () => `${object.file}.o`);
    const output = result.failed ? objects.reduce(named, result.output) : result.output;
    return { ...result, output, command: words((object) => object.file) };
  };

  let result = await attempt();
  if (result.failed) {
    const headers = ledger.inputsOf(ids).filter((file) => isHeader(file) && !mirror.sourcePath(file));
    const found = installedLibraries(
      undefinedSymbols(result.output),
      headers,
      (await tools.compiler(compiler)).libraryFolder,
    );
    // A library that served last time may have been removed since.
    const isStale = libraries.length > 0 && result.output.includes('cannot find -l');
    if (isStale) {
      store.state.links.delete(executable);
      return link(site, job);
    }
    libraries = [...libraries, ...found];
    if (found.length > 0) result = await attempt();
  }
  const unresolved = result.failed ? undefinedSymbols(result.output).sort() : [];
  if (job.fillIn && unresolved.length > 0) {
    objects.push(await job.fillIn(unresolved));
    result = await attempt();
  }
  if (result.failed) throw new BuildError(site, result);
  store.state.links.set(executable, { inputs, stamp: stampOf(statOf(executable)), libraries, unresolved });
  store.touch();
  return { executable, unresolved };
}
