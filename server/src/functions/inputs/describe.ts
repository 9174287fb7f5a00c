import type { BufferRole, Plan, Role } from '../planning/plan';
import { numberFor, type Input } from './input';

const MAX_SHOWN_BYTES = 24;
const MAX_SHOWN_ELEMENTS = 6;
const ESCAPES: Record<string, string> = { '\n': '\\n', '\t': '\\t', '\r': '\\r', '"': '\\"', '\\': '\\\\' };

/** As a C string literal. */
function quote(bytes: Buffer): string {
  const text = bytes
    .toString('latin1', 0, MAX_SHOWN_BYTES)
    .replace(
      /[^ -~]|["\\]/g,
      (character) => ESCAPES[character] ?? `\\${character.charCodeAt(0).toString(8).padStart(3, '0')}`,
    );
  return bytes.length > MAX_SHOWN_BYTES ? `"${text}"... (${bytes.length} bytes)` : `"${text}"`;
}

function describeElements({ element, terminator }: BufferRole, given: Buffer): string {
  const { kind, size } = element;
  const end = terminator === 'none' ? [] : [Buffer.alloc(size)];
  const contents = Buffer.concat([terminator === 'within' ? given.subarray(0, -size) : given, ...end]);
  const count = contents.length / size;
  const shown = Array.from({ length: Math.min(count, MAX_SHOWN_ELEMENTS) }, (_, index) => {
    if (kind === 'zero') return '{0}';
    if (kind === 'float') return size === 4 ? contents.readFloatLE(index * size) : contents.readDoubleLE(index * size);
    return contents.readIntLE(index * size, Math.min(size, 4));
  });
  return `{${shown.join(', ')}${count > shown.length ? ', ...' : ''}}`;
}

function describeBuffer(role: BufferRole, contents: Buffer): string {
  if (role.capacity === 'roomy' && role.terminator === 'none') return '<a large buffer>';
  if (role.element.kind !== 'text' && role.element.kind !== 'byte') return describeElements(role, contents);
  if (role.terminator === 'after') return quote(contents);
  if (contents.length === 0) return '<0 bytes>';
  if (role.terminator === 'none') return `${quote(contents)}${role.element.kind === 'text' ? ' (no terminator)' : ''}`;
  const end = contents.indexOf(0);
  return `${quote(contents.subarray(0, end))} in ${contents.length} ${contents.length === 1 ? 'byte' : 'bytes'}`;
}

function describeArgument({ subject }: Plan, role: Role, index: number, input: Input): string {
  const contents = input.contents[index] ?? Buffer.alloc(0);
  if (role.kind === 'buffer') return describeBuffer(role, contents);
  if (role.kind === 'descriptor' || role.kind === 'stream') return `<a file that holds ${quote(contents)}>`;
  if (role.kind === 'end') return `<the end of ${subject.parameters[role.buffer]?.name}>`;
  const value = numberFor(role, index, input) ?? 0;
  const type = subject.parameters[index]?.type;
  if (type?.kind === 'enum') return type.values.find((each) => each.value === Number(value))?.name ?? String(value);
  if (type?.kind === 'integer' && type.name === 'char' && value >= 32 && value < 127) {
    return `'${String.fromCharCode(Number(value)).replace(/['\\]/, '\\$&')}'`;
  }
  return `${type?.kind === 'pointer' ? '&' : ''}${value}`;
}

/** The call as a person would write it: `count(text = "a\\")`. */
export function describeCall(plan: Plan, input: Input): string {
  const { parameters, signature } = plan.subject;
  const list = plan.roles.map(
    (role, index) => `${parameters[index]?.name} = ${describeArgument(plan, role, index, input)}`,
  );
  return `${signature.name}(${list.join(', ')})`;
}
