import { execa, execaSync } from 'execa';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { asset } from '../../src/assets';
import { launcherCommand, parseSupervisorReport } from '../../src/confine/launcher';
import { removeTree } from '../../src/confine/scratch';

const FD_CHANNEL = 240;
const FD_REPORT = 245;
const NOBODY = 65534;
const SOURCES = { act: ['act', 'files', 'sockets', 'ipc', 'processes'] };

export const IS_ROOT = process.getuid() === 0;
export const USERS = IS_ROOT
  ? [
      { user: 'root', ids: {} },
      { user: 'an ordinary user', ids: { uid: NOBODY, gid: NOBODY } },
    ]
  : [{ user: 'an ordinary user', ids: {} }];

let tools;

export const tool = (name) => path.join(tools, name);

/** Compiles fixtures, and copies the launcher beside them, where any user can reach it. */
export function useTools(...names) {
  beforeAll(() => {
    tools = fs.mkdtempSync(path.join(os.tmpdir(), 'confine-tools-'));
    fs.chmodSync(tools, 0o755);
    fs.copyFileSync(asset('ordeal-launcher'), tool('launcher'));
    for (const name of names) {
      const sources = (SOURCES[name] ?? [name]).map((source) => path.join(__dirname, 'fixtures', `${source}.c`));
      const flags = ['-g', '-D_GNU_SOURCE', '-pthread', '-I', path.join(__dirname, '../../../native/shared')];
      execaSync('cc', [...flags, ...sources, '-o', tool(name), '-lrt', '-lutil']);
    }
  });
  afterAll(() => removeTree(tools));
}

export function isRunning(pid) {
  try {
    return !/\) Z /.test(fs.readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

/** Names, contents, modes and times. The change time also shows owners, attributes and flags. */
export function snapshot(folder) {
  return ['.', ...fs.readdirSync(folder, { recursive: true }).sort()].map((name) => {
    const file = path.join(folder, name);
    const { mode, mtimeMs, ctimeMs } = fs.lstatSync(file);
    return { name, mode, mtimeMs, ctimeMs, text: fs.lstatSync(file).isFile() && fs.readFileSync(file, 'utf8') };
  });
}

const outcomeOf = (errno) => Object.keys(os.constants.errno).find((name) => os.constants.errno[name] === errno) ?? 'ok';

/** Two folders of one user, each with `file` and `folder`. Commands start in `inside` and may write only there. */
export class Site {
  constructor(ids = {}) {
    this.ids = ids;
    this.root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'confine-')));
    onTestFinished(() => removeTree(this.root));
    fs.chmodSync(this.root, 0o777);
    this.inside = path.join(this.root, 'a');
    this.outside = path.join(this.root, 'b');
    const script = 'for top in a b; do mkdir -p $top/folder; echo precious > $top/file; done';
    execaSync('sh', ['-c', script], { ...ids, cwd: this.root });
  }

  in = (name) => path.join(this.inside, name);
  out = (name) => path.join(this.outside, name);

  words({ flags = [], writable = [this.inside], network = false, unconfined = false, ...options } = {}) {
    const [, ...rest] = launcherCommand({ writable, network, unconfined }, { cwd: this.inside, ...options });
    return [tool('launcher'), ...flags, ...rest];
  }

  /** Starts a command without the launcher, in a session of its own. */
  spawn([command, ...args], options = {}) {
    const env = { TMPDIR: this.inside, HOME: this.inside, LC_ALL: 'C' };
    const child = execa(command, args, {
      ...this.ids,
      cwd: this.inside,
      env,
      detached: true,
      reject: false,
      ...options,
    });
    onTestFinished(() => void child.kill());
    return child;
  }

  async run(command, { prefix = [], ...options } = {}) {
    const [reportFile, channelFile] = ['report', 'channel'].map((name) => path.join(this.root, name));
    fs.writeFileSync(reportFile, '');
    fs.writeFileSync(channelFile, Buffer.alloc(4096));
    for (const file of [reportFile, channelFile]) fs.chmodSync(file, 0o666);
    const script = `exec "\${@:3}" ${FD_REPORT}>>"$1" ${FD_CHANNEL}<>"$2"`;
    const words = [...prefix, ...this.words({ report: true, ...options }), ...command];
    const { exitCode, stdout, stderr } = await this.spawn([
      'bash',
      '-c',
      script,
      '-',
      reportFile,
      channelFile,
      ...words,
    ]);
    const report = parseSupervisorReport(fs.readFileSync(reportFile));
    return { exitCode, stdout, stderr, ...report, channel: fs.readFileSync(channelFile) };
  }

  /** `outcome` is "ok" or an errno's name. */
  async act(action, options) {
    const result = await this.run([tool('act'), ...action], options);
    return { ...result, outcome: /^\d+$/.test(result.stdout) ? outcomeOf(Number(result.stdout)) : result.stdout };
  }

  /** Makes one run for each action, under a stand-in for the runtime. */
  async keep(mode, actions, options) {
    const result = await this.run([tool('act'), 'keeper', mode, ...actions], { channel: true, ...options });
    const runs = result.stdout.split('\n').map((line) => JSON.parse(line));
    return { ...result, runs: runs.map(({ error, ...run }) => ({ outcome: outcomeOf(error), ...run })) };
  }
}
