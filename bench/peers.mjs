// Which programs does each tool complain of? node bench/peers.mjs [--funcheck FILE] [--torturette FILE]
import { execa } from 'execa';
import fs from 'node:fs';
import path from 'node:path';
import { parseArgs, stripVTControlCharacters } from 'node:util';
import { split } from 'shlex';
import { manifest, root, temporaryFolder } from '../scripts/lib/project.mjs';

const GROUPS = ['cases/core', 'cases/guard', 'cases/faults', 'cases/hang', 'cases/uninit', 'beyond'];
/** The other tools confine nothing, so programs that could reach beyond their folder are left out. */
const UNSUITABLE = /\b(v?fork|kill|raise|signal|sigaction|system|popen|unlink|remove|rename)\(|ERROR:|--strict|ordeal:/;
const SECONDS = 30;

const { values } = parseArgs({ options: { funcheck: { type: 'string' }, torturette: { type: 'string' } } });
const ordeal = [process.execPath, path.join(root, manifest.bin.ordeal), 'run', '--stdin', '-', '--'];
const valgrind = ['valgrind', '--leak-check=full', '--errors-for-leak-kinds=definite', '--track-fds=yes', './plain'];
const TOOLS = {
  Ordeal: [ordeal, /^ordeal: .*\d+ (error|warning)/m],
  Valgrind: [valgrind, /ERROR SUMMARY: [1-9]|Process terminating|Open file descriptor \d+: (?!\/dev\/pts)/],
  AddressSanitizer: [['./sanitized'], /ERROR: \w+Sanitizer/],
  ...(values.funcheck && {
    funcheck: [[values.funcheck, '-a', '-c', './plain'], /not freed|crash|\d+ failed/i],
  }),
  ...(values.torturette && { Torturette: [[values.torturette, './plain'], /\[KO\]|\] KO/] }),
};

async function judge(name, source) {
  const cwd = temporaryFolder();
  const inside = execa({
    cwd,
    env: { ASAN_OPTIONS: 'handle_abort=1:allocator_may_return_null=1:detect_stack_use_after_return=1' },
  });
  const directive = (name) => new RegExp(`// ${name}: (.*)`).exec(source)?.[1] ?? '';
  fs.writeFileSync(path.join(cwd, name), source);
  await inside('sh', ['-c', directive('SETUP')]);
  const compile = ['-g', '-O0', '-fno-builtin', '-fgnu89-inline', '-w', name, '-pthread', '-ldl'];
  await inside('gcc', [...compile, '-o', 'plain']);
  await inside('gcc', [...compile, '-fsanitize=address', '-o', 'sanitized']);
  const inputFile = /--stdin (\S+)/.exec(directive('RUN'))?.[1];
  const input = inputFile ? fs.readFileSync(path.join(cwd, inputFile)) : '';
  const args = split(/ -- (.*)/.exec(directive('RUN'))?.[1] ?? '');
  const answers = {};
  for (const [tool, [command, complaint]] of Object.entries(TOOLS)) {
    // timeout(1) ends the tool's whole process group.
    const limited = ['-s', 'KILL', String(SECONDS), ...command, ...args];
    const { all, durationMs } = await inside('timeout', limited, { input, all: true, reject: false });
    const complains = complaint.test(stripVTControlCharacters(all));
    answers[tool] = complains ? 'yes' : durationMs > SECONDS * 1000 ? 'no answer' : 'no';
  }
  return answers;
}

const tally = {};
process.setMaxListeners(0);
for (const group of GROUPS) {
  const folder = path.join(root, 'test-fixtures', group);
  for (const name of fs.readdirSync(folder).filter((name) => name.endsWith('.c'))) {
    const source = fs.readFileSync(path.join(folder, name), 'utf8');
    if (UNSUITABLE.test(source)) continue;
    const answers = await judge(name, source);
    const row = group === 'beyond' ? name : `${path.basename(group)}, ${/EXPECT/.test(source) ? 'buggy' : 'correct'}`;
    tally[row] ??= { programs: 0, ...Object.fromEntries(Object.keys(TOOLS).map((tool) => [tool, 0])) };
    tally[row].programs++;
    for (const [tool, answer] of Object.entries(answers)) if (answer === 'yes') tally[row][tool]++;
    console.error(
      `${group}/${name}: ${Object.entries(answers)
        .map((answer) => answer.join(' '))
        .join(', ')}`,
    );
  }
}
console.table(tally);
