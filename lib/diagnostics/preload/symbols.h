// Asks addr2line for the functions and lines of a stack, from within a signal handler.
#pragma once

#include "unwind.h"

#pragma GCC visibility push(hidden)

// Notes PATH, which the program may change or overwrite.
void prepare_symbols(void);

// For each frame, null or two lines, `FUNCTION` and `FILE:LINE`, for it and for each function
// into which it is inlined. Says whether any frame has some.
bool find_symbols(const struct native_stack *stack, const char *answers[MOST_FRAMES]);

#pragma GCC visibility pop
