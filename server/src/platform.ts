import fs from 'node:fs';
import { UserError } from './user-error';

/** The extension and its tasks run in VS Code's own Node. */
const OLDEST_EDITOR_NODE = 22;
const SYSTEM_NAMES: Partial<Record<NodeJS.Platform, string>> = { darwin: 'macOS', win32: 'Windows' };

export function requireSupportedPlatform(): void {
  const { platform, arch } = process;
  if (parseInt(process.versions.node) < OLDEST_EDITOR_NODE)
    throw new UserError(`Ordeal needs Node 26 or later, and this is ${process.version}. Upgrade it.`);
  if (platform !== 'linux') {
    const ways = `${platform === 'win32' ? 'in WSL, ' : ''}in a dev container or over SSH`;
    throw new UserError(`Ordeal needs Linux, and this is ${SYSTEM_NAMES[platform] ?? platform}. Run it ${ways}.`);
  }
  if (arch !== 'x64' && arch !== 'arm64')
    throw new UserError(`Ordeal needs x86-64 or arm64, and this Node is built for ${arch}. Run it on one of those.`);
  if (!fs.existsSync('/proc/self/maps'))
    throw new UserError('Ordeal needs /proc, which is not mounted here. Mount it.');
  if (fs.readFileSync('/proc/self/maps', 'utf8').includes('/ld-musl-'))
    throw new UserError(
      'Ordeal needs glibc, and this system has musl. Run it in a container based on Debian or Fedora.',
    );
}
