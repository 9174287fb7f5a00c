import type { Command } from 'commander';
import { createRequire } from 'node:module';
import { asset } from '../assets';

export function addLspCommand(ordeal: Command): void {
  ordeal
    .command('lsp')
    .description('start the language server, for any editor')
    .requiredOption('--stdio', 'speak on standard input and output')
    .option('--clientProcessId <pid>', 'end when this process has ended')
    // The server reads these options from process.argv, and starts as it loads.
    .action(() => void createRequire(__filename)(asset('server.js')));
}
