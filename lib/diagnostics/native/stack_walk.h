// Follows frame pointers. Deno and V8's generated code keep them, and have no unwind tables.
#pragma once

#include "memory_map.h"
#include "perf_map.h"

#pragma GCC visibility push(hidden)

enum { MOST_FRAMES = 64 };

struct registers {
  uintptr_t program_counter;
  uintptr_t stack_pointer;
  uintptr_t frame_pointer;
};

struct frame {
  uintptr_t address;
  const struct perf_entry *entry; // Null for native code.
  bool is_probable;               // Found by searching the stack, not by the chain.
};

struct stack {
  struct memory_map memory;
  struct perf_map code;
  size_t depth;
  struct frame frames[MOST_FRAMES];
};

// `context` is a signal handler's third argument.
struct registers registers_of(const void *context);

// Fills in the frames, once both maps have been read.
void walk_stack(struct stack *stack, struct registers registers);

#pragma GCC visibility pop
