// What this machine supports, and how to mend what it lacks.
import type { Command } from 'commander';
import os from 'node:os';
import { version } from '../../../package.json';
import { defaultCompiler, describeCompiler, findTool } from '../build/compilers';
import { probeKernel } from '../confine/launcher';
import { printableOutput } from '../report/printable';
import { paint, type Tone } from '../report/text-style';
import { EXIT_STATUS } from '../report/verdict';
import { UserError } from '../user-error';
import { noConfineOption } from './options';
import { textStyle } from './print';
import { selfTest } from './self-test';

/** `limited` means that `ordeal run` works, and something else does not. */
type State = 'ok' | 'limited' | 'failed' | 'skipped';
type Diagnosis = [State, string];

const TONES: Record<State, Tone> = { ok: 'good', limited: 'warning', failed: 'error', skipped: 'faint' };
const STATE_WIDTH = 9;
const TOPIC_WIDTH = 13;
const BUILD_TOOLS = ['make', 'cmake', 'meson', 'ninja', 'pkg-config'];
const OLDEST_DAP_GDB = 14;

function system(): Diagnosis {
  const { header } = process.report.getReport() as { header: { glibcVersionRuntime?: string } };
  const glibc = header.glibcVersionRuntime ?? 'unknown';
  return [
    'ok',
    `Ordeal ${version} on Linux ${os.release()} ${os.machine()}, glibc ${glibc}, Node ${process.versions.node}`,
  ];
}

async function compiler(): Promise<Diagnosis> {
  const { path, family, version, refusal } = await describeCompiler(defaultCompiler().path);
  return refusal ? ['failed', refusal] : ['ok', `${family} ${version} at ${path}`];
}

async function kernel(unconfined: boolean): Promise<Diagnosis> {
  const { canConfine, reason, landlockAbi } = await probeKernel();
  if (canConfine) return ['ok', `confines programs, with Landlock ABI ${landlockAbi} and seccomp user notification`];
  const cure = 'Mend that, or pass --no-confine, with which a failure run can damage your files.';
  return [unconfined ? 'limited' : 'failed', `Programs cannot be confined: ${reason}.\n${cure}`];
}

function buildTools(): Diagnosis {
  const missing = BUILD_TOOLS.filter((tool) => !findTool(tool));
  if (missing.length === 0) return ['ok', BUILD_TOOLS.join(', ')];
  return ['limited', `Not on PATH: ${missing.join(', ')}. Install those that your project builds with.`];
}

async function debuggerSupport(): Promise<Diagnosis> {
  const gdb = findTool('gdb');
  if (!gdb) return ['limited', 'gdb is not on PATH. Install it for ordeal replay --debug.'];
  const { execa } = await import('execa');
  const { stdout } = await execa(gdb, ['--version'], { stdin: 'ignore', reject: false });
  const major = /^GNU gdb .*?(\d+)\.[^ ]*$/m.exec(stdout)?.[1];
  if (!major) return ['limited', `${gdb} does not start. Install gdb again for ordeal replay --debug.`];
  const more = `\nTo debug in VS Code, install gdb ${OLDEST_DAP_GDB} or later, or the C/C++ or the CodeLLDB extension.`;
  return ['ok', `gdb ${major} at ${gdb}${Number(major) < OLDEST_DAP_GDB ? more : ''}`];
}

async function examine(topic: string, check: () => Diagnosis | Promise<Diagnosis>): Promise<State> {
  const [state, text] = await Promise.resolve()
    .then(check)
    .catch((error: Error): Diagnosis => {
      const cure = error instanceof UserError ? '' : '\nInstall Ordeal again, or build it on this machine.';
      return ['failed', `${error.message}${cure}`];
    });
  const label = paint(textStyle(process.stdout, {}), TONES[state], state.padEnd(STATE_WIDTH));
  const indented = printableOutput(text).replaceAll('\n', `\n${' '.repeat(STATE_WIDTH + TOPIC_WIDTH)}`);
  process.stdout.write(`${label}${topic.padEnd(TOPIC_WIDTH)}${indented}\n`);
  return state;
}

async function doctor({ confine }: { confine: boolean }): Promise<void> {
  const states = [
    await examine('system', system),
    await examine('compiler', compiler),
    await examine('kernel', () => kernel(!confine)),
    await examine('build tools', buildTools),
    await examine('debugger', debuggerSupport),
  ];
  const tested = await examine('self-test', async () => {
    if (states.includes('failed')) return ['skipped', 'Mend what failed above, and run ordeal doctor again.'];
    return ['ok', await selfTest(!confine)];
  });
  process.exitCode = tested === 'ok' ? 0 : EXIT_STATUS.error;
}

export function addDoctorCommand(ordeal: Command): void {
  ordeal
    .command('doctor')
    .description('show what this machine supports, and how to mend what it lacks')
    .addOption(noConfineOption())
    .action(doctor);
}
