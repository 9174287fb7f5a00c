// Where the program can keep pointers outside the heap: globals, thread-local storage, live frames, its own mappings.
#pragma once
#include "base.h"
#pragma GCC visibility push(hidden)

typedef void range_visitor(struct range range);

// False if the roots cannot be known.
bool roots_gather(void);
// This thread's stack counts from `live_stack_start` on. Other threads must be frozen.
void roots_visit(uintptr_t live_stack_start, range_visitor *visit);
// Leaves out the pages of a large private range that nothing has touched.
void each_touched_part(struct range range, range_visitor *visit);

#pragma GCC visibility pop
