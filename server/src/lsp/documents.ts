// The files as the user sees them: open ones as they are on the screen, and the others as they are on disk.
import path from 'node:path';
import { TextDocuments } from 'vscode-languageserver';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { URI } from 'vscode-uri';
import { stampOf, statOf } from '../build/files';
import { type SourceFile, Sources } from '../source/sources';
import { UserError } from '../user-error';
import { normalized } from './edit-map';
import { pathOf, type Place, placeOf, realPath, relativeInside } from './paths';

export class Documents {
  readonly open = new TextDocuments(TextDocument);
  editorFolders: string[] = [];
  /** By real path. */
  private readonly opened = new Map<string, { document: TextDocument; cleanVersion: number }>();
  private readonly sources = new Map<string, { stamp: string; source: SourceFile | undefined }>();

  constructor() {
    const note = ({ document }: { document: TextDocument }): void => {
      const file = this.identity(document.uri);
      if (!file) return;
      this.opened.set(file, { document, cleanVersion: document.version });
      this.sources.delete(file);
    };
    this.open.onDidOpen(note);
    this.open.onDidSave(note);
    this.open.onDidClose(({ document }) => {
      for (const [file, entry] of this.opened) {
        if (entry.document.uri !== document.uri) continue;
        this.opened.delete(file);
        this.sources.delete(file);
      }
    });
  }

  /** The real path of a document, unless it is no file. */
  identity(uri: string): string | undefined {
    const file = pathOf(uri);
    return file && realPath(file);
  }

  place(uri: string): Place {
    const file = pathOf(uri);
    if (!file) throw new UserError('Ordeal tortures files on disk. Save this one in a folder first.');
    return placeOf(file, this.editorFolders);
  }

  /** The URI under which the editor has the file open, if it has. */
  uri({ workspace, file }: Place, real = realPath(path.resolve(workspace, file))): string {
    return this.opened.get(real)?.document.uri ?? URI.file(path.resolve(workspace, file)).toString();
  }

  /** The same object for as long as the text stays the same. */
  source({ workspace, file }: Place, real = realPath(path.resolve(workspace, file))): SourceFile | undefined {
    const document = this.opened.get(real)?.document;
    const stamp = document ? String(document.version) : stampOf(statOf(real));
    let entry = this.sources.get(real);
    if (entry?.stamp !== stamp) {
      const unsaved = document && new Map([[file, document.getText()]]);
      this.sources.set(real, (entry = { stamp, source: new Sources(workspace, unsaved).get(file) }));
    }
    return entry.source;
  }

  /** The workspace's open files, by relative path. */
  openIn(workspace: string): string[] {
    return this.entriesIn(workspace).map(({ file }) => file);
  }

  /** The text of the workspace's files that differ from the disk, by relative path. */
  unsaved(workspace: string): Map<string, string> {
    const disk = new Sources(workspace);
    const differing = this.entriesIn(workspace).filter(({ file, document, cleanVersion }) => {
      const saved = disk.get(file)?.text;
      if (saved === undefined) return true;
      // The editor may have decoded a file that is not UTF-8 in its own way, and the program needs the bytes.
      if (saved.includes('\uFFFD')) return document.version !== cleanVersion;
      return normalized(saved) !== normalized(document.getText());
    });
    return new Map(differing.map(({ file, document }) => [file, document.getText()]));
  }

  private entriesIn(workspace: string): { file: string; document: TextDocument; cleanVersion: number }[] {
    return [...this.opened].flatMap(([real, entry]) => {
      const file = relativeInside(workspace, pathOf(entry.document.uri) ?? real);
      return file === undefined ? [] : [{ file, ...entry }];
    });
  }
}
