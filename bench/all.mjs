// `npm run bench`: every benchmark in turn. Arguments go to bench/projects.mjs. Exits 1 if any misses a goal.
import { run } from '../scripts/lib/project.mjs';

const BENCHMARKS = ['start', 'engine', 'unwritten', 'projects', 'functions', 'mutate', 'build', 'editor'];

for (const name of BENCHMARKS) {
  console.log(`\n${name}`);
  const args = name === 'projects' ? process.argv.slice(2) : [];
  const { failed } = await run(process.execPath, [`bench/${name}.mjs`, ...args], { reject: false });
  if (failed) process.exitCode = 1;
}
