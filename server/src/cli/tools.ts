/** The first line of a tool's `--version`, or undefined if it does not run. */
export async function versionOf(tool: string): Promise<string | undefined> {
  const { execa } = await import('execa');
  const { failed, stdout } = await execa(tool, ['--version'], { stdin: 'ignore', reject: false });
  return failed ? undefined : stdout.split('\n')[0];
}
