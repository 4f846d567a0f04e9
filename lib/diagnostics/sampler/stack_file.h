// The stacks of all threads as text, format 1. `lib/inspect/stacks/stack_file.ts` reads it.
#pragma once

#include "../preload/identity.h"

#pragma GCC visibility push(hidden)

// `request` tells one request file from the next, and is 0 for any other question. The calling
// thread is left out.
void write_stacks(int file, const struct identity *identity, uint64_t request);

// Calls `visit` for each entry of the folder whose name is a number.
void each_number_in(const char *folder, void (*visit)(int number, int descriptor_of_folder));

#pragma GCC visibility pop
