// Packs dist/, as it was last built, into a .vsix for this machine: node scripts/package.mjs [FILE]
import path from 'node:path';
import { root } from './lib/project.mjs';
import { packVsix } from './lib/vsix.mjs';

await packVsix(root, process.argv[2] ?? path.join(root, 'ordeal.vsix'));
