import { applyEdits, type Edit, findNodeAtLocation, getNodeValue, modify, parseTree } from 'jsonc-parser';
import type { ScenarioSettings, Settings } from './schema';

/**
 * The edit that adds a scenario for `program` (a `Program.name`) to the text of `ordeal.json`, which is empty if there
 * is no such file yet. Comments are kept. Offsets are in UTF-16 units.
 */
export function addScenarioEdit(text: string, program: string, scenario: ScenarioSettings): Edit {
  const root = parseTree(text, [], { allowTrailingComma: true });
  const targets = (root && (getNodeValue(root) as Settings | null)?.targets) ?? {};
  const target = Object.keys(targets).find((name) => name === program || targets[name]?.program === program) ?? program;
  const list = ['targets', target, 'scenarios'];
  const formattingOptions = {
    insertSpaces: !/^\t/m.test(text),
    tabSize: 2,
    eol: text.includes('\r\n') ? '\r\n' : '\n',
  };
  // A target's own scenarios replace the shared ones, which must go on running.
  const shared = root && !findNodeAtLocation(root, list) ? findNodeAtLocation(root, ['scenarios']) : undefined;
  const start = root ? text : `${text}${text && formattingOptions.eol}{}${formattingOptions.eol}`;
  const edits = shared
    ? modify(start, list, [...(getNodeValue(shared) as ScenarioSettings[]), scenario], { formattingOptions })
    : modify(start, [...list, -1], scenario, { formattingOptions });
  return (root && edits[0]) ?? { offset: 0, length: text.length, content: applyEdits(start, edits) };
}
