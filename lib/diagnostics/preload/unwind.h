// The stack of a native program, found by its unwind tables.
#pragma once

#include "../native/stack_walk.h"

#pragma GCC visibility push(hidden)

struct native_frame {
  uintptr_t address;
  const char *module; // Null outside any file.
  uintptr_t offset;   // As addr2line takes it.
};

struct native_stack {
  size_t depth;
  struct native_frame frames[MOST_FRAMES];
};

// Loads the unwinder, which a handler could not do.
void prepare_unwinding(void);

// `context` is a signal handler's third argument.
void unwind(struct native_stack *stack, void *context);

#pragma GCC visibility pop
