// What a run that goes on says of itself. Call these on the main thread, with a handler's context.
#pragma once

#include <stdint.h>

#pragma GCC visibility push(hidden)

// On stderr, for USR1 and QUIT.
void report_stack(int number, const void *context);

// Into the recording, where `prony stack` reads it.
void answer_with_stack(const void *context);

// Reports once for each stretch of that length in which no event fires.
void check_for_stall(int64_t limit_milliseconds, const void *context);

#pragma GCC visibility pop
