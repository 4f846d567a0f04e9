// The stack of another thread of this process, from whichever of its registers are known.
#pragma once

#include "../native/memory_map.h"
#include "machine.h"

#pragma GCC visibility push(hidden)

enum { MOST_SITES = 256 };

// A place in the code. The offsets are those of the module's file, as addr2line takes them.
struct site {
  const char *module;       // Null outside any file.
  uintptr_t offset;         // Within the instruction: for a caller, within its call.
  uintptr_t function_start; // 0 if the module has no table for it.
  bool is_probable;         // Found by searching the stack, with no proof that it is the caller.
};

struct thread_stack {
  size_t depth;
  bool is_whole; // It reaches the function in which the thread began.
  struct site sites[MOST_SITES];
};

void walk_thread(struct thread_stack *stack, struct machine machine, const struct memory_map *map);

#pragma GCC visibility pop
