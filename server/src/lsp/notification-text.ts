import { printable } from '../report/printable';

/** VS Code makes a link, even to a command, of `[text](target)` in a notification. */
export function notificationText(text: string): string {
  return printable(text.replace(/\s*\n\s*/g, ' ')).replaceAll('](', '] (');
}
