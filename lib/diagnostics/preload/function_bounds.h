// addr2line gives the name of the nearest symbol, even if its function ended long before.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

// Whether the ELF file has a symbol for a function that holds the offset. It suits a handler.
bool has_function_at(const char *module, uintptr_t offset);

#pragma GCC visibility pop
