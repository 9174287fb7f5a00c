import type { Baseline } from './report/baseline';
import { readJsonFile } from './user-files';

export async function readBaseline(file: string): Promise<Baseline> {
  const { baselineSchema } = await import('./report/schemas');
  return readJsonFile(file, 'baseline', baselineSchema, 'Make one with ordeal run --write-baseline.');
}
