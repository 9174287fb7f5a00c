import type { Notice } from '../model';
import type { Hook } from '../pools/types';

export interface Scenario {
  name: string;
  args: string[];
  stdin: Buffer;
  env: Record<string, string>;
  /** The working folder: absolute, inside `Build.tree`. */
  cwd: string;
  /** Stop the program after this long, and do not call that a hang. */
  runSeconds?: number;
}

export interface Program {
  name: string;
  /** Absolute. Unless prebuilt, it is instrumented and links the runtime. */
  executable: string;
  prebuilt: boolean;
  /** Workspace-relative sources and headers that it is made from. */
  files: string[];
  /** Never empty. */
  scenarios: Scenario[];
}

/** A C file whose functions are to be tortured one by one. */
export interface Unit {
  /** Workspace-relative. */
  file: string;
  /** The file compiled as the project would, instrumented, with debug information for unused static functions too. */
  object: string;
  /**
   * Compiles `driver` as if it followed the file's last line, so that it sees static functions, and links it with
   * whatever else of the workspace it needs. The file's own `main` is renamed. Symbols that nothing defines are listed,
   * and do not stop the link.
   */
  linkDriver(driver: string): Promise<{ executable: string; unresolved: string[] }>;
}

export interface Build {
  /** The workspace's private mirror, build products included. Runs read it, and write only in copies of it. */
  tree: string;
  /** Real paths of the folders whose executables and shared libraries are the user's own code. */
  codeRoots: string[];
  programs: Program[];
  units: Unit[];
  notices: Notice[];
  /** The workspace-relative path for a path in debug information, or undefined if it is not the user's source. */
  sourcePath(debugPath: string): string | undefined;
  /** The code that was added to a source for its pools. */
  hooksIn(file: string): Hook[];
  /** Lets other builds of this workspace use the mirror. */
  release(): Promise<void>;
}
