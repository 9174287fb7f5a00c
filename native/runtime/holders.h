// The words in which the program keeps a pointer for too long, and the lines that put it there.
#pragma once
#include "heap.h"
#include "run.h"
#pragma GCC visibility push(hidden)

// holders.c. A word's id is the same in every run: its area in the top two bits, then its offset there in words.
void holders_start(void);
uintptr_t holder_address(uint32_t id);
// The first global that points into the block, or 0.
uint32_t holder_of_freed(const struct block *block);
// Tells each word that still points into a borrowed buffer, among globals, thread-local storage and what they reach.
void holders_find_stashes(void);
// What these bytes point to is the caller's. Like what the globals reach, it is left out of the leak search.
void holders_hand_over(struct range range);

// watch.c: follows the stores to the word that the job names.
void watch_start(void);
// True if the signal was the watch's own.
bool watch_handles(int number, const siginfo_t *info, ucontext_t *context);
// If the fault's holder is the watched word, tells which store made it point to what it points to now.
void watch_tell(const struct fault_event *fault);

#pragma GCC visibility pop
