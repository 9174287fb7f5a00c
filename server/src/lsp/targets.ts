// The targets and scenarios that ordeal.json lists.
import { findNodeAtLocation, type Node, parseTree } from 'jsonc-parser';
import { type Config, loadConfig, scenarioNames } from '../config/config';
import { printable } from '../report/printable';
import type { SourceText } from '../source/source-text';
import { UserError } from '../user-error';
import { editorRange } from './edit-map';
import type { TestNode } from './protocol';

/** Undefined while the file is wrong: a run says why. */
async function configOf(workspace: string): Promise<Config | undefined> {
  try {
    return await loadConfig(workspace);
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}

export async function listedTargets(workspace: string): Promise<string[] | undefined> {
  const config = await configOf(workspace);
  return config && Object.keys(config.targets);
}

export async function targetTests(workspace: string, uri: string, source: SourceText): Promise<TestNode[]> {
  const config = await configOf(workspace);
  const root = parseTree(source.text, [], { allowTrailingComma: true });
  if (!config || !root) return [];
  const rangeOf = ({ offset, length }: Node = root): TestNode['range'] =>
    editorRange(source.locate({ start: offset, end: offset + length }));
  return Object.entries(config.targets).map(([program, { scenarios }]) => {
    const list = scenarios ? ['targets', program, 'scenarios'] : ['scenarios'];
    return {
      label: printable(program),
      range: rangeOf(findNodeAtLocation(root, ['targets', program])),
      check: { uri, program },
      children: scenarioNames(scenarios ?? config.scenarios).map((scenario, index) => ({
        label: printable(scenario),
        range: rangeOf(findNodeAtLocation(root, [...list, index])),
        check: { uri, program, scenario },
        children: [],
      })),
    };
  });
}
