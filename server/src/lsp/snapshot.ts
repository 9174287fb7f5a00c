// The text that one run tested, and where its locations are now.
import path from 'node:path';
import type { Location as EditorLocation, Range } from 'vscode-languageserver';
import type { Location } from '../model';
import { type SourceFile, Sources } from '../source/sources';
import type { Documents } from './documents';
import { EditMap } from './edit-map';
import { realPath } from './paths';

export class Snapshot {
  readonly sources: Sources;
  private readonly maps = new Map<string, { now: SourceFile; map: EditMap }>();
  private readonly identities = new Map<string, string>();

  constructor(
    private readonly documents: Documents,
    readonly workspace: string,
    readonly unsaved: ReadonlyMap<string, string> = new Map(),
  ) {
    this.sources = new Sources(workspace, unsaved);
    this.keep(documents.openIn(workspace));
  }

  /** Reads these files now, before they can change. */
  keep(files: Iterable<string>): void {
    for (const file of files) this.sources.get(file);
  }

  /** The file's real path. */
  identity(file: string): string {
    let real = this.identities.get(file);
    if (!real) this.identities.set(file, (real = realPath(path.resolve(this.workspace, file))));
    return real;
  }

  /** Undefined if the file is gone. */
  edits(file: string): EditMap | undefined {
    const then = this.sources.get(file);
    const now = this.documents.source({ workspace: this.workspace, file }, this.identity(file));
    if (!then || !now) return undefined;
    let entry = this.maps.get(file);
    if (entry?.now !== now) this.maps.set(file, (entry = { now, map: new EditMap(then.text, now.text) }));
    return entry.map;
  }

  /** Undefined if the code there has been deleted. */
  range(location: Location): Range | undefined {
    return this.edits(location.file)?.range(location);
  }

  locate(location: Location): EditorLocation | undefined {
    const range = this.range(location);
    return range && { uri: this.uri(location.file), range };
  }

  uri(file: string): string {
    return this.documents.uri({ workspace: this.workspace, file }, this.identity(file));
  }
}
