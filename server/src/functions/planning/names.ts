// What the name of a parameter suggests. Names never decide alone against what the code does.

function wordsOf(name: string): string[] {
  return name
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .toLowerCase()
    .split(/[_\d]+/)
    .filter(Boolean);
}

const lastWord = (pattern: RegExp) => (name: string) => pattern.test(wordsOf(name).at(-1) ?? '');
const anyWord = (pattern: RegExp) => (name: string) => wordsOf(name).some((word) => pattern.test(word));

/** The room in a buffer, terminator included. */
export const namesCapacity = anyWord(/(size|siz|sz|cap|capacity)$|^(max|maxlen|buflen|space|room|avail)$/);
export const namesLength = anyWord(/(len|length|size|siz|sz|bytes)$|^(cap|capacity)$/);
export const namesElementSize = (name: string): boolean =>
  /(elem|element|item|member|entry|unit|type)_?size$/i.test(name);
/** May be a length, or just a number. */
export const namesCount = anyWord(/^(n|nb|num|count|cnt|max|nmemb|nel|nelems?|nitems)$|count$/);
/** Is no index, whatever is done with it. */
export const namesNumberOfElements = lastWord(/^(count|cnt|nmemb|nelems?|nitems)$/);
export const namesExtent = lastWord(/^(w|h|width|height|rows|cols|columns)$/);
export const namesPosition = lastWord(/^(i|idx|index|pos|position|at|off|offset|start|from|begin)$/);
export const namesCharacter = lastWord(/^(c|ch|chr|char|byte|sep|separator|delim|delimiter)$/);
export const namesPlainValue = lastWord(/^(value|val|v|x|key|seed|hash|crc|sum|adler|needle|target|fill)$/);
export const namesRadix = lastWord(/^(base|radix)$/);
export const namesDescriptor = lastWord(/^(fd|fildes|filedes)$/);
export const namesHandle = lastWord(/^(pid|tid|sig|signo|signum|signal|sock|socket|sockfd|handle|addr|address)$/);
export const namesEnd = lastWord(/^(end|limit|stop)$/);
export const namesRawMemory = lastWord(/(buf|buff|buffer|data|bytes)$|^(mem|block|packet|payload|chunk|frame)$/);
export const namesString = lastWord(/^(s|sz|text|name|line|word|msg|message|prefix|suffix)$|(str|string)$/);
export const namesOutput = lastWord(/^(dst|dest|destination|out|output|result|res|to|target)$|(buf|buff|buffer)$/);
export const namesFormat = lastWord(/^(fmt|format)$/);
export const namesOutsideThing = lastWord(
  /(path|pathname|filename|fname|dirname)$|^(file|dir|cmd|command|host|hostname)$/,
);
/** Of an option. */
export const namesTermination = (name: string): boolean => /(null?|zero)_?term/i.test(name);
/** Of a function: it is meant to free what it is given. */
export const namesRelease = anyWord(/(free|realloc)$|^(release|destroy|dispose|del|delete)$/);

/** Whether `length` is named after `pointer`, as `src_len`, `dstsize` and `nitems` are. */
export function isNamedAfter(length: string, pointer: string): boolean {
  const plain = (name: string): string => name.toLowerCase().replaceAll('_', '');
  const rest = plain(length).replace(plain(pointer), '');
  return (
    rest !== plain(length) &&
    /^(n|nb|num|max)$|^(max)?(len|length|size|siz|sz|count|cnt|cap|capacity|bytes)$/.test(rest)
  );
}

/** Whether `length` is named after something other than `pointer`, as `header_len` beside `buf` is. */
export function isNamedAfterAnother(length: string, pointer: string): boolean {
  const generic = /^(n|nb|num|max|total|buf|buff|buffer|data|mem|arr|array|str|text|in|input|out|output|src|dst|dest)$/;
  return wordsOf(length)
    .map((word) => word.replace(/(len|length|size|siz|sz|count|cnt|cap|capacity|bytes)$/, ''))
    .some((word) => word !== '' && !generic.test(word) && !pointer.toLowerCase().includes(word));
}
