import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { findTool } from '../compilers';
import { statOf, textOf, unlessUnreadable } from '../files';
import type { Site } from '../site';
import { ctestRuns, mesonRuns, type TestRun } from './tests';

export type Command = [string, ...string[]];

export interface Manner {
  isParallel?: boolean;
  /** Makes all that it can after a step has failed. */
  keepsGoing?: boolean;
}

/** One way of building a folder. */
export interface System {
  /** Workspace-relative: the folder, and the file that describes the build. */
  root: string;
  file: string;
  /** Set if it is not the default one. */
  goal?: string;
  /** Run once, in the root, on an empty `buildFolder`. */
  setUp: Command[];
  buildFolder?: string;
  build(manner: Manner): Command;
  /** Builds in parallel correctly, whatever its author had in mind. */
  isParallelSafe?: true;
  tests?(): Promise<TestRun[]>;
}

const make = ({ isParallel, keepsGoing }: Manner): Command => [
  'make',
  ...(keepsGoing ? ['-k'] : []),
  ...(isParallel ? [`-j${os.availableParallelism()}`] : []),
];
const ninja = ({ keepsGoing }: Manner): Command => ['ninja', ...(keepsGoing ? ['-k0'] : [])];
const KEPT_CMAKE_SETTING =
  /^((?!CMAKE_|CPACK_)[\w-]+:(BOOL|STRING|UNINITIALIZED)|CMAKE_(C_FLAGS|BUILD_TYPE|PREFIX_PATH):\w+)=.+/;

/** The user's own build folder for `folder`, which is either that one or a child, known by a file in it. */
function usersBuildFile(folder: string, sign: string): string | undefined {
  const children = unlessUnreadable(() => fs.readdirSync(folder, { withFileTypes: true })) ?? [];
  const names = ['.', 'build', ...children.filter((child) => child.isDirectory()).map(({ name }) => name)];
  return names.map((name) => path.join(folder, name, sign)).find((file) => statOf(file));
}

function cmake(site: Site, root: string, file: string, usersCache: string | undefined): System {
  const buildFolder = path.join(site.mirror.pathOf(root), 'ordeal-cmake');
  const settings = (usersCache ? textOf(usersCache).split(/\r?\n/) : []).filter((line) =>
    KEPT_CMAKE_SETTING.test(line),
  );
  const hasNinja = findTool('ninja') !== undefined;
  const generator = ['-G', hasNinja ? 'Ninja' : 'Unix Makefiles'];
  return {
    ...{ root, file, buildFolder, isParallelSafe: true },
    setUp: [
      ['cmake', '-S.', '-B', buildFolder, ...generator, ...settings.map((line) => `-D${site.mirror.redirect(line)}`)],
    ],
    build: (manner) => [...(hasNinja ? ninja : make)(manner), '-C', buildFolder],
    tests: async () =>
      ctestRuns((await site.tools.run(['ctest', '--show-only=json-v1'], buildFolder)).output, buildFolder),
  };
}

function meson(site: Site, root: string, file: string, usersOptions: string | undefined): System {
  const buildFolder = path.join(site.mirror.pathOf(root), 'ordeal-meson');
  const [options = ''] = (usersOptions ? textOf(usersOptions) : '').split('[properties]');
  const settings = [...options.matchAll(/^(?!backend )(\S+) = (.*)/gm)].map(([, name, value]) => `-D${name}=${value}`);
  return {
    ...{ root, file, buildFolder, isParallelSafe: true },
    setUp: [['meson', 'setup', buildFolder, ...settings]],
    // Newer versions leave tests out of the default target.
    build: (manner) => {
      const hasTests = textOf(path.join(buildFolder, 'build.ninja')).includes('build meson-test-prereq:');
      return [...ninja(manner), '-C', buildFolder, 'all', ...(hasTests ? ['meson-test-prereq'] : [])];
    },
    tests: () => Promise.resolve(mesonRuns(textOf(path.join(buildFolder, 'meson-info/intro-tests.json')), buildFolder)),
  };
}

function makeSystems(site: Site, root: string, file: string): System[] {
  const text = textOf(path.join(site.mirror.original, file));
  if (!/^[^#\n]*(:|include|\$)/m.test(text)) return [];
  const byDefault: System = { root, file, setUp: [], build: make };
  const mayOnlyPrintHelp = /^all\s*:/m.test(text) && /^(help|usage)\s*:/m.test(text);
  return [
    byDefault,
    ...(mayOnlyPrintHelp
      ? [{ ...byDefault, goal: 'all', build: (manner: Manner): Command => [...make(manner), 'all'] }]
      : []),
  ];
}

/** The command that `ordeal.json` names. A line of text is the user's own shell command. */
export function commandSystem(site: Site, command: string | string[], file: string): System {
  const words = typeof command === 'string' ? ['sh', '-c', command] : command;
  return { root: '', file, setUp: [], build: () => words.map((word) => site.mirror.adaptCommand(word)) as Command };
}

/** The build systems that have their files in a folder, the likeliest first. */
export function systemsIn(site: Site, root: string): System[] {
  const folder = path.join(site.mirror.original, root);
  const find = (...names: string[]): string | undefined =>
    names.map((name) => path.join(root, name)).find((file) => statOf(path.join(site.mirror.original, file))?.isFile());
  const projectText = (file: string | undefined): string => {
    const text = file ? textOf(path.join(site.mirror.original, file)) : '';
    // The files of subfolders have no project of their own.
    return /^\W*(project|cmake_minimum_required)\s*\(/im.test(text) ? text : '';
  };
  const systems: System[] = [];

  const makefile = find('GNUmakefile', 'makefile', 'Makefile');
  if (makefile && !find('CMakeCache.txt')) systems.push(...makeSystems(site, root, makefile));
  const configure = find('configure', 'configure.ac');
  if (configure && find('Makefile.in', 'Makefile.am')) {
    const generate: Command[] = configure.endsWith('.ac') ? [['autoreconf', '--install']] : [];
    systems.push({ root, file: configure, setUp: [...generate, ['sh', './configure']], build: make });
  }

  // These go before a Makefile if the user builds with them, or if they bring tests.
  const mesonFile = find('meson.build');
  if (mesonFile && projectText(mesonFile)) {
    const options = usersBuildFile(folder, 'meson-private/cmd_line.txt');
    systems[options ? 'unshift' : 'push'](meson(site, root, mesonFile, options));
  }
  const lists = find('CMakeLists.txt');
  const text = projectText(lists);
  if (lists && text) {
    const cache = usersBuildFile(folder, 'CMakeCache.txt');
    systems[cache || /enable_testing|\bCTest\b/i.test(text) ? 'unshift' : 'push'](cmake(site, root, lists, cache));
  }
  return systems;
}
