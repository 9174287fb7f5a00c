// Adds a way of running a program to ordeal.json.
import { applyEdits } from 'jsonc-parser';
import { split } from 'shlex';
import { CreateFile, TextDocumentEdit, TextEdit } from 'vscode-languageserver';
import { CONFIG_FILE, loadConfig } from '../config/config';
import { addScenarioEdit } from '../config/edit';
import type { Report } from '../model';
import { UserError } from '../user-error';
import type { Context } from './context';
import { editorRange } from './edit-map';

function words(line: string): string[] {
  try {
    return split(line);
  } catch {
    throw new UserError('These arguments have a quote or a backslash that nothing ends.');
  }
}

/** The newest report on a program that the file is part of. */
export function programReport({ documents, results }: Context, uri: string): Report | undefined {
  if (!documents.identity(uri)) return undefined;
  const { workspace, file } = documents.place(uri);
  return results.all.find(({ check, report, snapshot }) => {
    const [program] = report?.functions.length === 0 && snapshot.workspace === workspace ? report.programs : [];
    return program && (check.uri === uri || program.files.includes(file));
  })?.report;
}

/** Gives the URI of ordeal.json. Without a line of arguments, the scenario is left for the user to fill in. */
export async function addScenario(context: Context, uri: string, line: string | undefined): Promise<string> {
  const { connection, documents } = context;
  const { workspace } = documents.place(uri);
  const report = programReport(context, uri);
  const program = report?.programs[0]?.name;
  if (!report || program === undefined) {
    throw new UserError('A scenario belongs to a program. Torture a file of that program first.');
  }

  const config = await loadConfig(workspace, documents.unsaved(workspace));
  const hasScenarios = (config.targets[program]?.scenarios ?? config.scenarios).length > 0;
  // The first scenario takes the place of the run with no arguments, which is worth keeping if it tests something.
  const keepsBareRun = !hasScenarios && !report.notices.some(({ code }) => code === 'usage');
  const scenarios = [...(keepsBareRun ? [{}] : []), { args: line === undefined ? [] : words(line) }];
  const place = { workspace, file: CONFIG_FILE };
  const source = documents.source(place);
  const text = scenarios.reduce(
    (old, one) => applyEdits(old, [addScenarioEdit(old, program, one)]),
    source?.text ?? '',
  );

  const target = documents.uri(place);
  const whole = editorRange(source?.locate({ start: 0, end: source.text.length }) ?? { file: CONFIG_FILE, line: 1 });
  const change = TextDocumentEdit.create({ uri: target, version: null }, [TextEdit.replace(whole, text)]);
  const creation = source ? [] : [CreateFile.create(target, { ignoreIfExists: true })];
  const { applied } = await connection.workspace.applyEdit({ documentChanges: [...creation, change] });
  if (!applied)
    throw new UserError(`The editor did not accept the change to ${CONFIG_FILE}. Add the scenario by hand.`);
  if (!context.options.extension && context.capabilities.window?.showDocument?.support) {
    context.inBackground(connection.window.showDocument({ uri: target, takeFocus: true }));
  }
  return target;
}
