// What can be tortured in a file.
import { CONFIG_FILE } from '../config/config';
import type { SourceFunction } from '../source/definitions';
import type { Context } from './context';
import { editorRange } from './edit-map';
import type { Check, TestNode } from './protocol';
import { targetTests } from './targets';

export async function offeredFunctions({ documents }: Context, uri: string): Promise<SourceFunction[]> {
  const place = documents.place(uri);
  return (place.file.endsWith('.c') ? await documents.source(place)?.functions() : undefined) ?? [];
}

/** `main` stands for its program. */
export function checkOf(uri: string, { name }: SourceFunction): Check {
  return { uri, function: name === 'main' ? undefined : name };
}

export async function testsIn(context: Context, uri: string): Promise<TestNode[]> {
  const place = context.documents.place(uri);
  const source = context.documents.source(place);
  if (source && place.file === CONFIG_FILE) return targetTests(place.workspace, uri, source);
  return (await offeredFunctions(context, uri)).map((defined) => ({
    label: defined.name,
    range: editorRange(defined.location),
    check: checkOf(uri, defined),
    children: [],
  }));
}
