// The places in a text report. Quoted source and quoted output have none: their lines start with a bar.

const PLACE = /(?<=^(?=\S)| at |, from |help: above )((?:(?! at |, from |: )[^\n])+?\.[ch]):(\d+)(?::(\d+))?/g;
const QUOTED = /^ *\d* \|/;

export interface ReportLink {
  start: number;
  end: number;
  file: string;
  line: number;
  column: number;
}

export function reportLinks(report: string): ReportLink[] {
  return [...report.matchAll(/^.+$/gm)]
    .filter(([text]) => !QUOTED.test(text))
    .flatMap(({ 0: text, index: lineStart }) =>
      [...text.matchAll(PLACE)].map(({ 0: whole, 1: file, 2: line, 3: column = '1', index }) => ({
        start: lineStart + index,
        end: lineStart + index + whole.length,
        file: file!,
        line: Number(line),
        column: Number(column),
      })),
    );
}
