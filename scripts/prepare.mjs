// npm's `prepare` step. It imports no package, since it may have to install them.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

// For a global install from git, npm means to install the packages of its temporary clone. But that inner install is
// global too: it installs nothing, and links the clone into the place where the finished package has to go.
const { npm_config_global: isGlobal, npm_config_global_prefix: prefix, _PACOTE_NO_PREPARE_: fromGit } = process.env;
if (isGlobal === 'true' && fromGit && !fs.existsSync('node_modules')) {
  const place = path.join(prefix, 'lib/node_modules/ordeal');
  if (fs.existsSync(place) && fs.lstatSync(place).isSymbolicLink() && fs.realpathSync(place) === process.cwd()) {
    fs.unlinkSync(place);
    fs.mkdirSync(place);
  }
  const install = ['ci', '--no-global', '--prefix=.', '--ignore-scripts', '--include=dev'];
  execFileSync('npm', install, { stdio: 'inherit' });
}

await import('./build.mjs');
