import { execa } from 'execa';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { asset } from '../../server/src/assets';
import { makeWorkspace } from '../../server/test/lsp/editor';
import { LEAKY } from '../../server/test/lsp/programs';
import { needing, tools } from './tools';

const { title, skip } = needing('in Neovim', { Neovim: tools });

const SESSION = `
local function await(what, ready) assert(vim.wait(60000, ready, 20), 'no ' .. what) end
vim.cmd.edit('main.c')
await('server', function() return #vim.lsp.get_clients({ bufnr = 0 }) > 0 end)
vim.cmd.Torture()
await('finding', function() return #vim.diagnostic.get(0) > 0 end)
local found = vim.diagnostic.get(0)[1]
local function titles() return vim.tbl_map(function(one) return one.lens.command.title end, vim.lsp.codelens.get({ bufnr = 0 })) end
await('lens', function() return vim.list_contains(titles(), 'leaks when this fails') end)
vim.api.nvim_win_set_cursor(0, { found.lnum + 1, found.col })
vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.isPreferred end })
await('fix', function() return vim.bo.modified end)
vim.cmd('silent write')
await('clean run', function() return #vim.diagnostic.get(0) == 0 end)
io.stdout:write(found.source, ' ', found.code, ' ', found.lnum + 1)
`;

describe(title, { skip }, () => {
  test("the manual's set-up gives diagnostics, lenses, a quick fix and a check on save", async () => {
    const manual = fs.readFileSync(path.join(import.meta.dirname, '../../docs/editor.md'), 'utf8');
    const home = makeWorkspace({ 'init.lua': /```lua\n([^]*?)```/.exec(manual)[1], 'session.lua': SESSION });
    const bin = makeWorkspace({});
    fs.symlinkSync(asset('cli.js'), path.join(bin, 'ordeal'));
    const cwd = makeWorkspace({ 'main.c': LEAKY });
    const folders = Object.fromEntries(['CONFIG', 'DATA', 'CACHE', 'STATE'].map((one) => [`XDG_${one}_HOME`, home]));
    const args = ['--headless', '-u', path.join(home, 'init.lua'), '-l', path.join(home, 'session.lua')];
    const env = { ...folders, PATH: `${bin}${path.delimiter}${process.env.PATH}` };
    const { stdout } = await execa(path.join(tools, 'bin/nvim'), args, { cwd, env });
    expect(stdout).toBe('ordeal leak 6');
    expect(fs.readFileSync(path.join(cwd, 'main.c'), 'utf8')).toMatch(/if \(!host\) \{\s+free\(user\);/);
  });
});
