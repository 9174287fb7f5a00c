import v8 from 'node:v8';
import type { Parser, Tree } from 'web-tree-sitter';
import { asset } from '../assets';

let loading: Promise<Parser> | undefined;

/** V8 would spend 50 ms on the parser after a few lines of C, and delay the exit, to save a fifth on megabytes. */
function stopOptimisingWebAssembly(): void {
  v8.setFlagsFromString('--no-wasm-dynamic-tiering --no-wasm-tier-up');
  // The cache that cli/start.ts writes at exit is valid only under the flags that it was written with.
  process.prependOnceListener('exit', () => v8.setFlagsFromString('--wasm-dynamic-tiering --wasm-tier-up'));
}

async function load(): Promise<Parser> {
  const { Language, Parser } = await import('web-tree-sitter');
  stopOptimisingWebAssembly();
  await Parser.init({ locateFile: asset });
  return new Parser().setLanguage(await Language.load(asset('tree-sitter-c.wasm')));
}

/** Parses C for the length of `use`. Trees live outside the JavaScript heap, so no node may escape it. */
export async function withSyntaxTree<T>(text: string, use: (tree: Tree) => T): Promise<T> {
  const tree = (await (loading ??= load())).parse(text);
  if (!tree) throw new Error('The C parser gave no tree');
  try {
    return use(tree);
  } finally {
    tree.delete();
  }
}
