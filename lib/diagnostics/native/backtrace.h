// The stack of an interrupted thread, in words.
#pragma once

#include "stack_walk.h"
#include "text.h"

#pragma GCC visibility push(hidden)

// Room to work in. A crash has its own, since it may strike during a live report.
struct backtrace {
  struct stack stack;
  struct line_reader reader;
  char sources[MOST_FRAMES][256]; // What the line table says of each frame, if anything.
};

// Adds a line for each frame, innermost first. Each starts with `prefix`.
void add_backtrace(struct text *text, const char *prefix, struct backtrace *room,
                   struct registers registers);

#pragma GCC visibility pop
