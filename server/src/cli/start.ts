#!/usr/bin/env node
// Starts the command's bundle from V8's cache of its compiled code. Node's own compile cache starts it 14 ms slower.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import vm from 'node:vm';
import { asset } from '../assets';
import { privateFolder } from '../build/cache';

const KEPT_CACHES = 16;

/** A cache that cannot be had only makes the start slower. */
function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

function save(file: string, script: vm.Script): void {
  const folder = path.dirname(file);
  const others = fs.readdirSync(folder);
  if (others.length >= KEPT_CACHES) for (const name of others) fs.rmSync(path.join(folder, name), { force: true });
  // V8 does not check the bytes, so they must never be half-written.
  fs.writeFileSync(`${file}.${process.pid}`, script.createCachedData(), { flush: true });
  fs.renameSync(`${file}.${process.pid}`, file);
}

const bundle = asset('command.js');
const { ino, ctimeMs } = fs.statSync(bundle);
// Only `run` is in a hurry, and the cache holds just the functions that the run which made it had called.
const folder = process.argv[2] === 'run' ? attempt(() => privateFolder('code')) : undefined;
const file = folder && path.join(folder, `${ino}-${ctimeMs}-${process.versions.v8}`);
const cachedData = file ? attempt(() => fs.readFileSync(file)) : undefined;
const source = `(function (require, __filename, __dirname) {${fs.readFileSync(bundle).toString()}\n})`;
const script = new vm.Script(source, { filename: bundle, cachedData });
if (file && (!cachedData || script.cachedDataRejected))
  process.once('exit', (status) => status < 2 && attempt(() => save(file, script)));
const start = script.runInThisContext() as (load: NodeJS.Require, file: string, folder: string) => void;
start(createRequire(bundle), bundle, path.dirname(bundle));
