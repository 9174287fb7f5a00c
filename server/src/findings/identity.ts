import { digest } from '../build/files';
import type { Frame, Kind } from '../model';
import type { SourceFile } from '../source/sources';

const ID_LENGTH = 8;

const squeezed = (text = ''): string => text.replace(/\s+/g, '');

/** From the function and the line's text, not its number, so that it survives edits elsewhere in the file. */
export async function idOf(kind: Kind, { file, line, function: name }: Frame, source?: SourceFile): Promise<string> {
  const lines = source?.lines ?? [];
  const text = squeezed(lines[line - 1]);
  let twins = lines.slice(0, Math.max(line - 1, 0)).flatMap((other, at) => (squeezed(other) === text ? [at + 1] : []));
  if (source && twins.length > 0) {
    const around = (await source.functions()).find(({ fromLine, toLine }) => fromLine <= line && line <= toLine);
    twins = twins.filter((twin) => twin >= (around?.fromLine ?? 1));
  }
  return digest(kind, file, name, source ? text : line, twins.length).slice(0, ID_LENGTH);
}
