#pragma once
#include "words.h"

// Replaces each "@file" by the words in that file, as gcc and clang do.
struct words with_response_files(struct words arguments);
