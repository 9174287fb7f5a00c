// What this program tells server/src/build/ledger.ts.
#pragma once
#include "words.h"

char *new_id(void);
char *record_path(const char *id, const char *extension);

// The working folder and `words`, each ending in NUL. The file appears whole or not at all.
void write_record(const char *id, const char *extension, struct words words);
