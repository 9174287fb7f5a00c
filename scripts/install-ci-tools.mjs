// Installs the tools from conda-forge without which `npm test` skips some checks.
import { EDITOR_TOOLS, installTools, PORTABLE_COMPILERS, SCRIPT_LINTERS } from './lib/conda.mjs';

await installTools(PORTABLE_COMPILERS);
await installTools(SCRIPT_LINTERS);
await installTools(EDITOR_TOOLS);
