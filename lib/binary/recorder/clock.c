#include "clock.h"

#include <stdlib.h>
#include <string.h>

enum { TRIAL_READINGS = 100 };

enum clock chosen_clock;
const char *const CLOCK_NAMES[] = {[WALL_CLOCK] = "wall", [CPU_CLOCK] = "cpu", [NO_CLOCK] = "none"};

static int64_t reading_nanoseconds;

int64_t read_clock(void) {
  if (chosen_clock == NO_CLOCK) return 0;
  return nanoseconds_on(chosen_clock == WALL_CLOCK ? CLOCK_MONOTONIC : CLOCK_THREAD_CPUTIME_ID);
}

int64_t time_between(int64_t earlier, int64_t later) {
  int64_t time = later - earlier - reading_nanoseconds;
  return time > 0 ? time : 0;
}

static int compare(const void *one, const void *other) {
  return (*(const int64_t *)one > *(const int64_t *)other) -
         (*(const int64_t *)one < *(const int64_t *)other);
}

static void use(enum clock clock) {
  chosen_clock = clock;
  int64_t times[TRIAL_READINGS];
  for (int trial = 0; trial < TRIAL_READINGS; trial++) {
    int64_t earlier = read_clock();
    times[trial] = read_entry_time(nanoseconds_on(CLOCK_MONOTONIC)) - earlier;
  }
  qsort(times, TRIAL_READINGS, sizeof *times, compare);
  reading_nanoseconds = times[TRIAL_READINGS / 2];
}

const char *choose_clock(const char *name, int rank_count) {
  for (enum clock clock = WALL_CLOCK; clock <= NO_CLOCK; clock++) {
    if (strncmp(name, CLOCK_NAMES[clock], strlen(CLOCK_NAMES[clock])) != 0) continue;
    use(clock);
    return "";
  }
  bool are_shared = ranks_share_cores(rank_count);
  use(are_shared ? CPU_CLOCK : WALL_CLOCK);
  return are_shared ? ", since ranks share cores" : ", since each rank has a core of its own";
}
