// Cross-compiles the native parts for arm64.
import fs from 'node:fs';
import { binariesOf, buildCopy, fail } from './lib/project.mjs';

const MACHINE_OFFSET = 18;
const EM_AARCH64 = 183;

const copy = await buildCopy({ CC: 'aarch64-linux-gnu-gcc', CXX: 'aarch64-linux-gnu-g++', npm_config_arch: 'arm64' });
const binaries = binariesOf(copy);
const strays = binaries.filter((binary) => fs.readFileSync(binary).readUInt16LE(MACHINE_OFFSET) !== EM_AARCH64);
if (binaries.length === 0 || strays.length > 0) fail(`The build for arm64 did not give arm64 binaries. ${strays}`);
