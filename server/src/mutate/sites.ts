// The places in a program's sources where a bug can be planted.
import type { Node } from 'web-tree-sitter';
import { digest } from '../build/files';
import { type Definition, definitionsIn } from '../source/definitions';
import type { Region } from '../source/regions';
import type { Span } from '../source/source-text';
import type { SourceFile } from '../source/sources';
import type { Mutant } from './model';
import { type Change, changesIn } from './operators';
import { diffOf } from './plant';
import { localDeclarations, Pointers, sharedDeclarations } from './pointers';
import { ancestorsOf, calleeOf, type Edit } from './syntax';

export interface Lines {
  file: string;
  fromLine: number;
  toLine: number;
}

export interface Site {
  mutant: Omit<Mutant, 'status'>;
  source: SourceFile;
  edits: Edit[];
  /** Evaluate `expression` whenever the mutant would make a difference, and change nothing else. */
  probe: (expression: string) => Edit[];
  /** The lines that a compiler may give for it: any of the outermost call's, since that may be a macro. */
  lines: Lines;
  functionLines: Lines;
  /** Sites with the same `branch` are compiled together or not at all. */
  branch: string;
}

/** Code that is misread, never evaluated, or only an assertion. */
function isOffLimits(node: Node): boolean {
  const ancestors = ancestorsOf(node);
  const conditionOf = (parent: Node): Node | null =>
    parent.type.startsWith('preproc_') ? parent.childForFieldName('condition') : null;
  return (
    node.hasError ||
    ancestors.some((parent) => parent.type === 'sizeof_expression' || /assert/i.test(calleeOf(parent) ?? '')) ||
    ancestors.some((parent) => node.startIndex < (conditionOf(parent)?.endIndex ?? 0))
  );
}

function probeEdits({ start, end }: Span, mattersWhen: boolean | undefined, expression: string): Edit[] {
  const [before, after] =
    mattersWhen === undefined
      ? [`(${expression}, `, ')']
      : ['((', mattersWhen ? `) && (${expression}, 1))` : `) || (${expression}, 0))`];
  return [
    { start, end: start, text: before },
    { start: end, end, text: after },
  ];
}

function siteOf(source: SourceFile, region: Region, definition: Definition, change: Change): Site {
  const { operator, description, node, mattersWhen } = change;
  const { file } = source;
  const { name, fromLine, toLine } = definition.function;
  const edits = change.edits.map(({ start, end, text }) => ({
    start: region.start + start,
    end: region.start + end,
    text,
  }));
  const span = region.spanOf(node);
  const ancestors = ancestorsOf(node);
  const outermost = source.locate(region.spanOf(ancestors.findLast((parent) => calleeOf(parent)) ?? node));
  const branch = ancestors.find(({ type }) => type.startsWith('preproc_'));
  return {
    mutant: {
      id: '',
      operator,
      description,
      location: source.locate(span),
      function: name,
      diff: diffOf(source, edits),
    },
    source,
    edits,
    probe: (expression) => probeEdits(span, mattersWhen, expression),
    lines: { file, fromLine: outermost.line, toLine: outermost.endLine ?? outermost.line },
    functionLines: { file, fromLine, toLine },
    branch: `${branch ? region.spanOf(branch).start : ''} ${file}`,
  };
}

function withIds(sites: Site[]): Site[] {
  const seen = new Map<string, number>();
  return sites.map((site) => {
    const { location, function: name, operator, diff } = site.mutant;
    const key = JSON.stringify([location.file, name, operator, diff.after.replace(/\s/g, '')]);
    seen.set(key, (seen.get(key) ?? 0) + 1);
    const id = digest(key, seen.get(key)).slice(0, 8);
    return { ...site, mutant: { ...site.mutant, id } };
  });
}

/** `program` is every file whose declarations `targets` may rely on. */
export async function findSites(targets: SourceFile[], program: SourceFile[]): Promise<Site[]> {
  const declarations = await Promise.all(program.map((file) => file.collect(({ root }) => sharedDeclarations(root))));
  const shared = new Pointers(declarations.flat());
  const sitesOf = (source: SourceFile): Promise<Site[]> =>
    source.collect((region) =>
      definitionsIn(region).flatMap((definition) =>
        changesIn(definition.body, new Pointers(localDeclarations(definition.body.parent!), shared))
          .filter(({ node }) => !isOffLimits(node))
          .sort((a, b) => a.node.startIndex - b.node.startIndex)
          .map((change) => siteOf(source, region, definition, change)),
      ),
    );
  return withIds((await Promise.all(targets.map(sitesOf))).flat());
}
