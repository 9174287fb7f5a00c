// The targets and scenarios that ordeal.json lists.
import { findNodeAtLocation, type Node, parseTree } from 'jsonc-parser';
import { type Config, loadConfig, scenarioNames } from '../config/config';
import type { ScenarioSettings } from '../config/schema';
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
  const scenarioTests = (list: ScenarioSettings[], jsonPath: string[], program?: string): TestNode[] =>
    scenarioNames(list).map((scenario, index) => ({
      label: printable(scenario),
      range: rangeOf(findNodeAtLocation(root, [...jsonPath, index])),
      check: { uri, program, scenario },
      children: [],
    }));
  const targets = Object.entries(config.targets).map(([program, { scenarios }]) => ({
    label: printable(program),
    range: rangeOf(findNodeAtLocation(root, ['targets', program])),
    check: { uri, program },
    children: scenarios
      ? scenarioTests(scenarios, ['targets', program, 'scenarios'], program)
      : scenarioTests(config.scenarios, ['scenarios'], program),
  }));
  return targets.length > 0 ? targets : scenarioTests(config.scenarios, ['scenarios']);
}
