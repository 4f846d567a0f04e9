// What is learnt at the start, because a handler cannot ask for it.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>
#include <time.h>

#include "prony.h"

#pragma GCC visibility push(hidden)

struct process {
  char label[320];
  char host[256];
  char facts[2048];
  int perf_map; // Descriptors, or -1.
  int line_table;
  pid_t main_thread;
  bool ignores_hang_up;
  struct requests requests;
};

extern struct process process;

pid_t current_thread(void);
int64_t milliseconds_on(clockid_t clock);

#pragma GCC visibility pop
