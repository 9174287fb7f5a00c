// Makes the .vsix to publish, whose binaries load on old systems: node scripts/release.mjs [FILE]
import path from 'node:path';
import { buildPortable } from './lib/portable.mjs';
import { root } from './lib/project.mjs';
import { packVsix } from './lib/vsix.mjs';

await packVsix(await buildPortable(), process.argv[2] ?? path.join(root, 'ordeal.vsix'));
