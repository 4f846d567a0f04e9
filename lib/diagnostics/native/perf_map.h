// An index of V8's perf map, whose lines are `START SIZE NAME` for each piece of code it compiles.
#pragma once

#include <stdint.h>

#include "line_reader.h"

#pragma GCC visibility push(hidden)

enum { MOST_PERF_ENTRIES = 65536 };

enum code_kind {
  NATIVE_CODE,
  SCRIPT_CODE,
  BUILTIN_CODE,
  INTERPRETER_CODE, // The builtins that stand on the stack for every interpreted function.
  ENTRY_CODE, // The builtin through which native code calls scripts.
};

struct perf_entry {
  uintptr_t start;
  uint32_t size;
  enum code_kind kind;
  off_t name_offset;
};

struct perf_map {
  size_t count;
  struct perf_entry entries[MOST_PERF_ENTRIES];
};

void read_perf_map(struct perf_map *map, struct line_reader *reader, int descriptor);

// Null for native code. Addresses are reused, so the newest entry wins.
const struct perf_entry *perf_entry_at(const struct perf_map *map, uintptr_t address);

// The function whose bytecode is the V8 object that `object` points at, if it is one.
const struct perf_entry *bytecode_entry_of(const struct perf_map *map, uintptr_t object);

#pragma GCC visibility pop
