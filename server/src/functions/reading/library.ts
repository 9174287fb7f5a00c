// What functions outside the file do with their arguments. Names match by their ending, so that `ft_strlen`,
// `xmalloc` and `__builtin_memcpy` are understood as well.

export type ArgumentUse =
  /** Memory that is read, or written, up to the call's `count`. */
  | 'input'
  | 'output'
  | 'count'
  | 'string'
  | 'allocation-size'
  | 'format'
  /** A path, a command or a host. */
  | 'outside-name'
  | 'delay'
  /** Any value will do. */
  | 'value';

/** The last use stands for all further arguments. */
const LIBRARY: [names: string, uses: ArgumentUse[]][] = [
  ['memcpy|memmove|mempcpy', ['output', 'input', 'count']],
  ['memccpy', ['output', 'input', 'value', 'count']],
  ['memcmp|bcmp', ['input', 'input', 'count']],
  ['memset', ['output', 'value', 'count']],
  ['bzero', ['output', 'count']],
  ['memchr|memrchr', ['input', 'value', 'count']],
  ['strcpy|stpcpy', ['output', 'string']],
  ['strncpy|stpncpy|strlcpy', ['output', 'string', 'count']],
  ['strncat|strlcat|strncmp|strncasecmp|strnstr', ['string', 'string', 'count']],
  ['strnlen|strndup', ['string', 'count']],
  ['strchr|strrchr|strchrnul', ['string', 'value']],
  ['strtol|strtoul|strtoll|strtoull|strtod|strtof', ['string', 'output', 'value']],
  ['strlen\\w*|strcat|strcmp|strcasecmp|strcoll|strdup|strstr|strspn|strcspn|strpbrk|strtok', ['string']],
  ['atoi|atol|atoll|atof|puts|perror', ['string', 'value']],
  ['snprintf', ['output', 'count', 'format', 'value']],
  ['sprintf', ['output', 'format', 'value']],
  ['fprintf|dprintf|syslog', ['value', 'format', 'value']],
  ['printf', ['format', 'value']],
  ['sscanf', ['string', 'format', 'output']],
  ['fgets', ['output', 'count', 'value']],
  ['^fread', ['output', 'count', 'count', 'value']],
  ['^fwrite', ['input', 'count', 'count', 'value']],
  ['^read', ['value', 'output', 'count']],
  ['^write', ['value', 'input', 'count']],
  ['^qsort', ['input', 'count', 'value']],
  ['realloc|reallocarray', ['value', 'allocation-size']],
  ['alloc|alloca', ['allocation-size']],
  ['^(f|fre|p|dl)?open(at|dir)?|^creat|^l?stat|^access|^realpath|^readlink|^mk(dir|fifo|stemp)', ['outside-name']],
  ['^(unlink|remove|rename|rmdir|chdir|chmod|chown|truncate|link|symlink|system|exec[lv]p?e?)', ['outside-name']],
  ['^(getaddrinfo|gethostbyname|kill)', ['outside-name']],
  ['^(u|nano)?sleep|^alarm', ['delay']],
  ['^free|^assert|putchar|putc|^l*abs|toupper|tolower', ['value']],
  ['is(alnum|alpha|ascii|blank|cntrl|digit|graph|lower|print|punct|space|upper|xdigit)', ['value']],
];

const PATTERNS = LIBRARY.map(([names, uses]) => ({ pattern: new RegExp(`(?:${names})$`, 'i'), uses }));

/** Undefined for a function that is not known. */
export function argumentUse(callee: string, position: number): ArgumentUse | undefined {
  const uses = PATTERNS.find(({ pattern }) => pattern.test(callee))?.uses;
  return uses?.[Math.min(position, uses.length - 1)];
}
