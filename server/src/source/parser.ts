import v8 from 'node:v8';
import type { Parser, Tree } from 'web-tree-sitter';
import { asset } from '../assets';

/** Beside the newest tree, which may be of any size. */
const [KEPT_TREES, KEPT_LENGTH] = [16, 250_000];

let isLongLived = false;
let loading: Promise<Parser> | undefined;
/** Oldest first. Each location of each finding is a question, and most are about the same few texts. */
const recentTrees = new Map<string, Tree>();

/** V8 would spend 50 ms on the parser after a few lines of C, and delay the exit, to save a fifth on megabytes. */
function stopOptimisingWebAssembly(): void {
  v8.setFlagsFromString('--no-wasm-dynamic-tiering --no-wasm-tier-up');
  // The cache that cli/start.ts writes at exit is valid only under the flags that it was written with.
  process.prependOnceListener('exit', () => v8.setFlagsFromString('--wasm-dynamic-tiering --wasm-tier-up'));
}

/** A server parses at every key, so optimising pays. */
export function expectManyParses(): void {
  isLongLived = true;
}

async function load(): Promise<Parser> {
  const { Language, Parser } = await import('web-tree-sitter');
  if (!isLongLived) stopOptimisingWebAssembly();
  await Parser.init({ locateFile: asset });
  return new Parser().setLanguage(await Language.load(asset('tree-sitter-c.wasm')));
}

function keep(text: string, tree: Tree): void {
  recentTrees.delete(text);
  let length = [...recentTrees.keys()].reduce((sum, older) => sum + older.length, 0);
  for (const [older, olderTree] of recentTrees) {
    if (length <= KEPT_LENGTH && recentTrees.size < KEPT_TREES) break;
    length -= older.length;
    recentTrees.delete(older);
    olderTree.delete();
  }
  recentTrees.set(text, tree);
}

/** Parses C for the length of `use`. Trees live outside the JavaScript heap, so no node may escape it. */
export async function withSyntaxTree<T>(text: string, use: (tree: Tree) => T): Promise<T> {
  const parser = await (loading ??= load());
  const tree = recentTrees.get(text) ?? parser.parse(text);
  if (!tree) throw new Error('The C parser gave no tree');
  keep(text, tree);
  return use(tree);
}
