#!/bin/sh
# Installs what the editor tests drive, from conda-forge: VS Code (as code-server), a gdb that speaks the debug adapter
# protocol, and Neovim. Chromium comes from the system's packages.
set -eu

tools="${XDG_CACHE_HOME:-$HOME/.cache}/ordeal-editor-tools"
if [ -x "$tools/bin/code-server" ] && [ -x "$tools/bin/gdb" ] && [ -x "$tools/bin/nvim" ]; then
  exit 0
fi
if ! command -v micromamba >/dev/null; then
  echo "The editor tests' tools are installed with micromamba, which is not on PATH. Install it and run this again." >&2
  exit 1
fi
micromamba create --quiet --yes --prefix "$tools" --override-channels --channel conda-forge \
  'code-server=4.114' 'gdb>=16' 'nvim>=0.11'
