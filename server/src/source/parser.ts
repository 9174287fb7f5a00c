import type { Parser, Tree } from 'web-tree-sitter';
import { asset } from '../assets';

let loading: Promise<Parser> | undefined;

async function load(): Promise<Parser> {
  const { Language, Parser } = await import('web-tree-sitter');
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
