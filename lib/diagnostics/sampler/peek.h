// Reads the memory of this process through /proc, where a bad address is an error and not a fault.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

// What was read is remembered until `stop_peeking`.
void start_peeking(void);
void stop_peeking(void);

bool peek(uintptr_t address, void *result, size_t size);

// An unsigned number of `size` bytes, or 0 if they cannot be read.
uint64_t peek_number(uintptr_t address, size_t size);

#pragma GCC visibility pop
