// Where the stacks and the code of the process lie, as /proc/self/maps tells it.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "line_reader.h"

#pragma GCC visibility push(hidden)

enum { MOST_CODE_REGIONS = 2048 };

struct span {
  uintptr_t start;
  uintptr_t end;
};

struct code_region {
  struct span span;
  uintptr_t module_start;
  const char *module; // Empty for generated code.
};

struct memory_map {
  // The stack in use and the main thread's, which differ inside another signal handler. Nothing
  // else is ever read, so a wild frame pointer cannot fault.
  struct span stacks[2];
  size_t region_count;
  struct code_region regions[MOST_CODE_REGIONS];
  char module_names[65536];
};

void read_memory_map(struct memory_map *map, struct line_reader *reader, uintptr_t stack_pointer);

// Both give null for an address that lies elsewhere.
const struct code_region *code_region_at(const struct memory_map *map, uintptr_t address);
const struct span *stack_at(const struct memory_map *map, uintptr_t address);

#pragma GCC visibility pop
