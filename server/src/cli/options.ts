// The options that several commands share, and the checks on their values.
import { InvalidArgumentError, Option } from 'commander';
import { parseArgs } from 'node:util';
import { FAMILIES, type Family, type Shard } from '../model';

const FORMATS = ['text', 'json', 'sarif'] as const;
export type Format = (typeof FORMATS)[number];

export function formatOption(): Option {
  return new Option('--format <format>', 'the report, on standard output').choices(FORMATS).default('text');
}

export function noConfineOption(): Option {
  return new Option('--no-confine', 'run on a kernel that cannot confine the program');
}

/** The format that a command line asks for, even if the rest of it is wrong. */
export function requestedFormat(args: string[]): Format {
  const { values } = parseArgs({ args, strict: false, options: { format: { type: 'string' } } });
  return FORMATS.find((format) => format === values.format) ?? 'text';
}

export function numberParser(wanted: string, accepts: (value: number) => boolean): (text: string) => number {
  return (text) => {
    if (/^(\d+\.?\d*|\.\d+)$/.test(text) && accepts(Number(text))) return Number(text);
    throw new InvalidArgumentError(`Give ${wanted}.`);
  };
}

export function parseFamilies(text: string): Family[] {
  const names = text.split(',').map((name) => name.trim());
  if (names.every((name) => FAMILIES.some((family) => family === name)))
    return FAMILIES.filter((family) => names.includes(family));
  throw new InvalidArgumentError(`Give one or more of ${FAMILIES.join(', ')}, separated by commas.`);
}

export function parseShard(text: string): Shard {
  const [, index = 0, count = 0] = /^(\d{1,6})\/(\d{1,6})$/.exec(text)?.map(Number) ?? [];
  if (index >= 1 && index <= count) return { index, count };
  throw new InvalidArgumentError('Give I/N with I from 1 to N, such as 2/4.');
}
