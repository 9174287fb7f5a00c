// The independent judge of the gate: AddressSanitizer, and a loop that fails the Nth call.
import { execa } from 'execa';
import fs from 'node:fs';
import path from 'node:path';
import { unique } from '../../src/build/files';

const LOOP = path.join(__dirname, 'oracle.c');
const WRAPPED = [...fs.readFileSync(LOOP, 'utf8').matchAll(/^FAILABLE\([^,]*, (\w+)/gm)].map(([, name]) => name);
// A position-independent program crashes now and then under the sanitizers of gcc 12, on kernels that randomise more.
const FLAGS = ['-fsanitize=address', '-O0', '-fno-builtin', '-U_FORTIFY_SOURCE', '-w', '-no-pie'];
const LINKER = ['-static-libasan', `-Wl,${['main', ...WRAPPED].map((name) => `--wrap=${name}`).join(',')}`];
const ASAN_OPTIONS = 'symbolize=0:detect_leaks=1:handle_abort=1:handle_sigill=1:allocator_may_return_null=1';

export interface OracleScenario {
  name: string;
  args?: string[];
  stdin?: string;
}

/** What goes wrong with the C files in a disposable `folder`, as "scenario, run: kind". */
export async function oracleFaults(folder: string, scenarios: OracleScenario[]): Promise<string[]> {
  const inside = execa({ cwd: folder, env: { ASAN_OPTIONS } });
  const sources = fs.readdirSync(folder).filter((name) => name.endsWith('.c'));
  await inside('gcc', [...FLAGS, ...sources, LOOP, ...LINKER, '-o', 'oracle']);
  const faults = [];
  for (const { name, args = [], stdin = '' } of scenarios) {
    // A real file, which the loop rewinds.
    fs.writeFileSync(path.join(folder, 'oracle.in'), stdin);
    const input = fs.openSync(path.join(folder, 'oracle.in'), 'r');
    const { stderr } = await inside('./oracle', args, { stdin: input as 0, stdout: 'ignore' }).finally(() =>
      fs.closeSync(input),
    );
    if (stderr.includes('LeakSanitizer has encountered a fatal error')) throw new Error(stderr);
    for (const { 1: kind, index } of stderr.matchAll(/^SUMMARY: AddressSanitizer: (\S+)/gm)) {
      const run = index < stderr.indexOf('END OF THE PLAIN RUN') ? 'plain' : 'failing';
      faults.push(`${name}, ${run}: ${/^\d+$/.test(kind) ? 'leak' : kind}`);
    }
  }
  return unique(faults).sort();
}
