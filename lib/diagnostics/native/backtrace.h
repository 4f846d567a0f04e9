// The stack of an interrupted thread, in words.
#pragma once

#include "stack_walk.h"
#include "text.h"

#pragma GCC visibility push(hidden)

struct script_frame {
  char function[128];
  char file[384];
  uint64_t bundle_line; // Where the function starts, or 0 once `file` names the source.
};

// Room to work in. A crash has its own, since it may strike during a live report.
struct backtrace {
  struct stack stack;
  struct line_reader reader;
  struct script_frame scripts[MOST_FRAMES];
};

// Adds a line for each frame, innermost first. Each starts with `prefix`.
void add_backtrace(struct text *text, const char *prefix, struct backtrace *room,
                   struct registers registers);

#pragma GCC visibility pop
