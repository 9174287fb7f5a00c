import { createVSIX } from '@vscode/vsce';
import fs from 'node:fs';
import path from 'node:path';
import { manifest, temporaryFolder } from './project.mjs';

// An extension's page can only follow links to the web, and without a repository there is nothing to link to.
function withoutLocalLinks(markdown) {
  return markdown
    .replace(/^!\[[^\]]*\]\((?!https:)[^)]*\)\n+/gm, '')
    .replace(/\[([^\]]*)\]\((?!https:|#)[^)]*\)/g, '$1');
}

/** Packs the project that is built in the folder `project`: the same files as its npm package. */
export async function packVsix(project, packagePath) {
  const stage = temporaryFolder();
  const files = [...manifest.files.filter((name) => !name.startsWith('!')), 'README.md', 'LICENSE'].filter((name) =>
    fs.existsSync(path.join(project, name)),
  );
  for (const name of files)
    fs.cpSync(path.join(project, name), path.join(stage, name), {
      recursive: true,
      filter: (file) => !file.endsWith('.map'),
    });
  const shipped = { ...manifest, files: files, scripts: undefined, devDependencies: undefined };
  fs.writeFileSync(path.join(stage, 'package.json'), JSON.stringify(shipped, undefined, 2));
  if (!manifest.repository)
    for (const page of ['README.md', 'CHANGELOG.md'].map((name) => path.join(stage, name)))
      fs.writeFileSync(page, withoutLocalLinks(fs.readFileSync(page, 'utf8')));
  await createVSIX({
    cwd: stage,
    packagePath: path.resolve(packagePath),
    target: `linux-${process.arch}`,
    dependencies: false,
    allowMissingRepository: true,
  });
}
