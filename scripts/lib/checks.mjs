// What `npm test` checks before the tests. A check gives its command, or says what it lacks.
import fs from 'node:fs';
import path from 'node:path';
import { findTools, PORTABLE_COMPILERS, SCRIPT_LINTERS } from './conda.mjs';
import { isInstalled, root } from './project.mjs';

// Other versions lay code out differently, and add checks.
const CLANG_FORMAT = 'clang-format-14';
const CLANG_TIDY = 'clang-tidy-14';
const FROM_CONDA = 'the tools that `node scripts/install-ci-tools.mjs` installs';

const filesIn = (folder, pattern) =>
  fs
    .readdirSync(path.join(root, folder), { recursive: true })
    .filter((file) => pattern.test(file))
    .map((file) => path.join(folder, file));

const using = async (tool, command) => ((await isInstalled(tool)) ? { command } : { lacks: tool });

/** Several checks, each with its share of the sources, so that they run in parallel. */
async function clangTidyChecks(name, pattern, flags, shares) {
  const sources = filesIn('native', pattern);
  const checks = {};
  for (let share = 0; share < shares; share++) {
    const files = sources.filter((_, index) => index % shares === share);
    const command = [CLANG_TIDY, '--quiet', ...files, '--', '-D_GNU_SOURCE', '-Inative/shared', ...flags];
    checks[`clang-tidy, ${name} ${share + 1}/${shares}`] = await using(CLANG_TIDY, command);
  }
  return checks;
}

function addonFlags() {
  const folders = [path.join(process.execPath, '../../include/node'), 'node_modules/node-addon-api'];
  const gyp = fs.readFileSync(path.join(root, 'binding.gyp'), 'utf8');
  const defines = [...gyp.matchAll(/"((?:NAPI|NODE_ADDON_API)_[\w=]+)"/g)].map(([, name]) => `-D${name}`);
  return ['-std=gnu++17', ...defines, ...folders.map((folder) => `-isystem${folder}`)];
}

function scriptLinter(name, args) {
  const prefix = findTools(SCRIPT_LINTERS);
  if (!prefix) return { lacks: FROM_CONDA };
  const bin = path.join(prefix, 'bin');
  return { command: [path.join(bin, name), ...args(bin)] };
}

export async function listChecks(releaseVsix) {
  return {
    types: { command: ['tsc'] },
    eslint: { command: ['eslint', '--max-warnings=0'] },
    prettier: { command: ['prettier', '--check', '--log-level=warn', '.'] },
    'clang-format': await using(CLANG_FORMAT, [
      CLANG_FORMAT,
      '--dry-run',
      '-Werror',
      ...filesIn('native', /\.(c|cc|cpp|h)$/),
    ]),
    ...(await clangTidyChecks('C++', /\.cc$/, addonFlags(), 1)),
    ...(await clangTidyChecks('C', /\.c$/, ['-std=gnu11'], 4)),
    shellcheck: scriptLinter('shellcheck', () => ['.ci/run', ...filesIn('scripts', /\.sh$/)]),
    actionlint: scriptLinter('actionlint', (bin) => [
      `-shellcheck=${path.join(bin, 'shellcheck')}`,
      ...filesIn('.github/workflows', /\.yml$/),
      'docs/ordeal-workflow.yml',
    ]),
    'arm64 build': await using('aarch64-linux-gnu-g++', [process.execPath, 'scripts/check-arm64.mjs']),
    'release build': findTools(PORTABLE_COMPILERS)
      ? { command: [process.execPath, 'scripts/release.mjs', releaseVsix] }
      : { lacks: FROM_CONDA },
  };
}
