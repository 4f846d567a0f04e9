// Times the computation between MPI calls.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#pragma GCC visibility push(hidden)

enum clock { WALL_CLOCK, CPU_CLOCK, NO_CLOCK };

extern enum clock chosen_clock;
extern const char *const CLOCK_NAMES[];

// `name` is a word of `--clock`. Returns why that clock was chosen, to end a sentence.
const char *choose_clock(const char *name, int rank_count);

static inline int64_t nanoseconds_on(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

// The chosen clock, in nanoseconds.
int64_t read_clock(void);

// The same as a call begins, when the wall clock has just been read.
static inline int64_t read_entry_time(int64_t wall_time) {
  return chosen_clock == WALL_CLOCK ? wall_time : read_clock();
}

// The time between two readings, less what a reading costs.
int64_t time_between(int64_t earlier, int64_t later);

// cores.c
bool ranks_share_cores(int rank_count);

#pragma GCC visibility pop
