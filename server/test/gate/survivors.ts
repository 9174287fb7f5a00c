/** Every mutant of the examples that is not killed, under the reason why. */
export const SURVIVORS = {
  commands: {
    'It mends the double free that is there on purpose.': [
      'faults.c:22 reached: (void)(block);',
      'faults.c:23 reached: (void)(alias);',
    ],
    'That line is a double free already.': ['faults.c:23 reached: free(alias), free(alias);'],
    'The block is never touched, and freeing NULL is harmless.': [
      'faults.c:18 reached: char *block = malloc(size - 1);',
      'faults.c:19 reached: if (0)',
    ],
    'The loop allocates what it uses, so one more round is safe.': [
      'grow.c:10 reached: for (int i = 0; i <= count; i++) {',
      'list.c:37 reached: for (int i = 0; i <= count; i++) {',
    ],
  },
  'line-reader': {
    'glibc prints "(null)" for a null string.': [
      'main.c:23 reached: if (status == 0 && printf("%s: %s\\n", path, 1 ? longest : "") < 0)',
    ],
    'argv[argc] is NULL, which open refuses with EFAULT.': ['main.c:31 reached: for (int i = 1; i <= argc; i++) {'],
    'A descriptor that the plain run leaves open is no finding.': ['reader.c:73 reached: (void)(reader->fd);'],
  },
  'largest-square': {
    'A descriptor that the plain run leaves open is no finding.': ['map.c:63 reached: (void)(file);'],
    'Of two equal numbers, either is the smaller.': ['solve.c:7 reached: return a <= b ? a : b;'],
  },
};
