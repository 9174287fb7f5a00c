// Another Debian release in a folder, for another glibc. Needs root and debootstrap.
import fs from 'node:fs';
import path from 'node:path';
import { copyProject, fail, isInstalled, root, run, toolsFolder } from './project.mjs';

const PACKAGES = 'build-essential,clang,cmake,meson,ninja-build,pkg-config,python3,zlib1g-dev';
const NOBODY = '65534:65534';

async function install(suite) {
  const system = path.join(toolsFolder, `debian-${suite}`);
  if (fs.existsSync(path.join(system, 'complete'))) return system;
  if (!(await isInstalled('debootstrap'))) fail(`Install debootstrap: it sets Debian ${suite} up.`);
  await run('debootstrap', ['--variant=minbase', `--include=${PACKAGES}`, suite, system], { stdout: 'ignore' });
  fs.writeFileSync(path.join(system, 'complete'), '');
  return system;
}

/** Gives a function that runs a command there, as an ordinary user, in a copy of the project with `dist` if given. */
export async function enterDebian(suite, dist) {
  if (process.getuid() !== 0) fail(`Debian ${suite} is entered by chroot, which needs root.`);
  const system = await install(suite);
  fs.copyFileSync(process.execPath, path.join(system, 'usr/local/bin/node'));
  fs.cpSync(path.join(process.execPath, '../../include/node'), path.join(system, 'usr/local/include/node'), {
    recursive: true,
  });
  const project = await copyProject();
  await run('cp', ['-a', path.join(root, 'node_modules'), ...(dist ? [dist] : []), project]);
  await run('chown', ['-hR', NOBODY, project]);
  const enter = ['--mount', 'sh', path.join(root, 'scripts/lib/enter-debian.sh'), system, project, NOBODY];
  return (command, env = {}) => {
    const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`);
    return run('unshare', [...enter, ...variables, ...command], { reject: false });
  };
}
