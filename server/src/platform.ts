import { UserError } from './user-error';

const SYSTEM_NAMES: Partial<Record<NodeJS.Platform, string>> = { darwin: 'macOS', win32: 'Windows' };

export function requireSupportedPlatform(platform: NodeJS.Platform = process.platform): void {
  if (platform === 'linux') return;
  const ways = `${platform === 'win32' ? 'in WSL, ' : ''}in a dev container or over SSH`;
  throw new UserError(`Ordeal needs Linux, and this is ${SYSTEM_NAMES[platform] ?? platform}. Run it ${ways}.`);
}
