import {
  findNodeAtLocation,
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from 'jsonc-parser';
import type { z } from 'zod';
import type { Problem } from '../model';
import { UserError } from '../user-error';
import { type Settings, settingsSchema } from './schema';

function keyName(path: PropertyKey[]): string {
  return path
    .map((part, index) => (typeof part === 'number' ? `[${part}]` : `${index ? '.' : ''}${String(part)}`))
    .join('');
}

function knownKeys(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code !== 'unrecognized_keys') return undefined;
  const keys = Object.keys((issue.inst as z.ZodObject).shape).filter((key) => key !== '$schema');
  return `expected one of ${keys.join(', ')}`;
}

/** The keys that their object has had before. The earlier value would be lost without a word. */
function repeatedKeys({ type, children = [] }: Node): Node[] {
  const keys = type === 'object' ? children.flatMap((property) => property.children?.[0] ?? []) : [];
  const seen = new Set<unknown>();
  return [...keys.filter(({ value }) => seen.size === seen.add(value).size), ...children.flatMap(repeatedKeys)];
}

/** Throws a UserError that has each mistake on its line. */
export function validateSettings(text: string, file: string): Settings {
  const problemAt = (offset: number, message: string): Problem => {
    const lines = text.slice(0, offset).split(/\r\n?|\n/);
    return { message, location: { file, line: lines.length, column: (lines.at(-1)?.length ?? 0) + 1 } };
  };
  const refusal = (problems: Problem[]): UserError =>
    new UserError(`${file} is not valid: ${problems[0]?.message}. Mend it and run again.`, { problems });

  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors[0]) {
    const words = printParseErrorCode(errors[0].error).replace(/\B[A-Z]/g, ' $&');
    const { offset, length } = errors[0];
    const found = length > 0 ? ` at ${JSON.stringify(text.slice(offset, offset + Math.min(length, 20)))}` : '';
    throw refusal([problemAt(offset, words.toLowerCase() + found)]);
  }
  if (!root) return {};
  const repeated = repeatedKeys(root).map(({ offset, value }) => problemAt(offset, `"${value}" is given twice`));
  if (repeated.length > 0) throw refusal(repeated);

  const result = settingsSchema.safeParse(getNodeValue(root), { error: knownKeys });
  if (result.success) return result.data;
  throw refusal(
    result.error.issues.flatMap((issue) => {
      const path = issue.path as (string | number)[];
      if (issue.code === 'unrecognized_keys')
        return issue.keys.map((key) => {
          const offset = findNodeAtLocation(root, [...path, key])?.parent?.offset ?? 0;
          return problemAt(offset, `"${keyName([...path, key])}" is not a setting; ${issue.message}`);
        });
      const node = findNodeAtLocation(root, path) ?? findNodeAtLocation(root, path.slice(0, -1)) ?? root;
      const expectation = issue.message.replace(/^(Invalid \w+|Too \w+): /, '');
      return problemAt(node.offset, `${path.length ? `"${keyName(path)}"` : 'the top level'}: ${expectation}`);
    }),
  );
}
