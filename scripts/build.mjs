// Builds everything that ships into dist/: the bundles, the native parts and the C grammar.
import { build } from 'esbuild';
import { execa } from 'execa';
import fs from 'node:fs';
import { createRequire, isBuiltin } from 'node:module';
import path from 'node:path';
import { licencesOf } from './lib/licences.mjs';
import { fail, isInstalled } from './lib/project.mjs';

const require = createRequire(import.meta.url);
process.chdir(path.join(import.meta.dirname, '..'));

const BUNDLES = {
  cli: 'server/src/cli/start.ts',
  command: 'server/src/cli/main.ts',
  server: 'server/src/lsp/main.ts',
  extension: 'client/src/extension.ts',
};
const NATIVE_PARTS = ['ordeal.node', 'libordeal.so', 'ordeal-cc', 'ordeal-launcher'];
const GRAMMAR_FILES = ['web-tree-sitter/web-tree-sitter.wasm', 'tree-sitter-c/tree-sitter-c.wasm'];

// Replaces rather than overwrites, because a running program may have the old file mapped.
function install(from) {
  const to = path.join('dist', path.basename(from));
  if (fs.existsSync(to) && fs.readFileSync(to).equals(fs.readFileSync(from))) return;
  fs.rmSync(to, { force: true });
  fs.copyFileSync(from, to);
}

async function requireBuildTools() {
  const tools = [process.env.CC ?? 'cc', process.env.CXX ?? 'g++', 'make', process.env.PYTHON ?? 'python3'];
  const cure = 'on Debian and Ubuntu: apt install build-essential python3';
  for (const [tool] of tools.map((command) => command.split(' ')))
    if (!(await isInstalled(tool))) fail(`Building Ordeal needs ${tool}, which is not on PATH. Install it (${cure}).`);
}

async function buildNative() {
  // The bundles alone are enough to tell the user where Ordeal runs.
  if (!process.report.getReport().header.glibcVersionRuntime) return;
  const gyp = (...args) =>
    execa(process.execPath, [require.resolve('node-gyp/bin/node-gyp.js'), '--loglevel=error', ...args], {
      stderr: 'inherit',
    });
  const recipe = [fs.readFileSync('binding.gyp'), ...fs.readdirSync('native', { recursive: true }).sort()].join('\n');
  const stamp = 'build/recipe.txt';
  if (!fs.existsSync(stamp) || fs.readFileSync(stamp, 'utf8') !== recipe) {
    await requireBuildTools();
    // Node's headers usually lie beside it; node-gyp would download them all the same.
    const nodeFolder = path.join(process.execPath, '../..');
    const hasHeaders = fs.existsSync(path.join(nodeFolder, 'include/node/node_api.h'));
    await gyp('configure', ...(hasHeaders ? [`--nodedir=${nodeFolder}`] : []));
    fs.writeFileSync(stamp, recipe);
  }
  await gyp('build', '--jobs', 'max');
  for (const part of NATIVE_PARTS) install(path.join('build/Release', part));
}

// Code that comes from V8's cache cannot call import(), so Node's own modules are required instead.
const requireBuiltins = {
  name: 'require-builtins',
  setup(bundler) {
    bundler.onResolve({ filter: /^[\w:/]+$/ }, ({ kind, path }) =>
      kind === 'dynamic-import' && isBuiltin(path) ? { path, namespace: 'builtin' } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: 'builtin' }, ({ path }) => ({
      contents: `module.exports = require('${path}');`,
    }));
  },
};

// esbuild copies every property of one of Node's modules for each file that imports its default. This makes it once.
const shareBuiltins = {
  name: 'share-builtins',
  setup(bundler) {
    bundler.onResolve({ filter: /^node:(fs|os|path)$/ }, ({ kind, namespace, importer, path }) =>
      kind === 'import-statement' && namespace === 'file' && !importer.includes('node_modules')
        ? { path, namespace: 'shared' }
        : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: 'shared' }, ({ path }) => ({
      contents: `export default require('${path}');`,
    }));
  },
};

// Commander loads child_process for subcommands that are programs of their own, of which Ordeal has none.
const deferSpawn = {
  name: 'defer-spawn',
  setup(bundler) {
    bundler.onResolve({ filter: /^node:child_process$/ }, ({ importer, path }) =>
      importer.includes('/node_modules/commander/') ? { path, namespace: 'deferred' } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: 'deferred' }, ({ path }) => ({
      contents: `exports.spawn = (...words) => require('${path}').spawn(...words);`,
    }));
  },
};

async function buildBundles() {
  const { metafile } = await build({
    entryPoints: BUNDLES,
    outdir: 'dist',
    bundle: true,
    platform: 'node',
    format: 'cjs',
    // The extension and its tasks run in VS Code's own Node, which is older than the command's.
    target: 'node22',
    mainFields: ['module', 'main'],
    external: ['vscode'],
    plugins: [requireBuiltins, shareBuiltins, deferSpawn],
    define: { 'import.meta.url': '__moduleUrl' },
    banner: { js: 'const __moduleUrl = require("node:url").pathToFileURL(__filename).href;' },
    // Less to read at each start. Names stay, for stack traces.
    minifyWhitespace: true,
    lineLimit: 200,
    sourcemap: true,
    metafile: true,
    logLevel: 'warning',
  });
  fs.chmodSync('dist/cli.js', 0o755);
  install('native/gdb/ordeal.py');
  for (const file of GRAMMAR_FILES) install(require.resolve(file));
  const borrowed = [
    ...Object.keys(metafile.inputs),
    ...[...GRAMMAR_FILES, 'node-addon-api'].map((file) => require.resolve(file)),
  ];
  fs.writeFileSync('dist/third-party-licences.txt', licencesOf(borrowed));
}

fs.mkdirSync('dist', { recursive: true });
await Promise.all([buildNative(), buildBundles()]);
