/* Names a ulimit under which the runtime would panic or die without a word on the cause. */

#include "launcher.h"

#include <errno.h>
#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>

/* The runtime keeps about 30 open, and a batch run two for each of its result files. */
static const uint64_t LEAST_OPEN_FILES = 64;
/* V8 maps 512 MiB for machine code, which counts as data. The rest is for a small run. */
static const uint64_t LEAST_DATA_KIBIBYTES = 620000;

enum {
  /* The stacks of these threads are as large as "ulimit -s", and count as data too. */
  THREADS_WITH_FULL_STACK = 6,
  PROBE_STACK_BYTES = 16384,
};

static struct rlimit limit_on(int resource) {
  struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(resource, &limit);
  return limit;
}

/* The runtime raises the soft limit to the hard one itself. */
static void require_open_files(void) {
  uint64_t limit = limit_on(RLIMIT_NOFILE).rlim_max;
  if (limit >= LEAST_OPEN_FILES) return;
  fail(STATUS_SURROUNDINGS,
       "Cannot start with at most %" PRIu64 " open files: raise \"ulimit -n\" to %" PRIu64, limit,
       LEAST_OPEN_FILES);
}

uint64_t data_limit_kibibytes(void) {
  rlim_t bytes = limit_on(RLIMIT_DATA).rlim_cur;
  return bytes == RLIM_INFINITY ? 0 : bytes / 1024;
}

static void require_data(void) {
  uint64_t limit = data_limit_kibibytes();
  if (limit == 0) return;
  rlim_t stack_bytes = limit_on(RLIMIT_STACK).rlim_cur;
  if (stack_bytes == RLIM_INFINITY) stack_bytes = 8 * MEBIBYTE;
  uint64_t needed = LEAST_DATA_KIBIBYTES + THREADS_WITH_FULL_STACK * (stack_bytes / 1024);
  if (limit >= needed) return;
  fail(STATUS_SURROUNDINGS,
       "Cannot start with data limited to %" PRIu64 " KiB: raise \"ulimit -d\" to %" PRIu64
       ", and more for a large run. The runtime reserves most of that, but does not fill it",
       limit, needed);
}

/* Of all users. */
static uint64_t running_threads(void) {
  uint64_t count = UINT32_MAX;
  FILE *file = fopen("/proc/loadavg", "re");
  if (!file) return count;
  if (fscanf(file, "%*s %*s %*s %*u/%" SCNu64, &count) != 1) count = UINT32_MAX;
  fclose(file);
  return count;
}

static int end_at_once(void *unused) {
  (void)unused;
  return 0;
}

/*
 * Only the kernel knows what counts against the limit, so this starts processes to see. Each ends at
 * once and sends no signal, but keeps its place until it is reaped.
 */
static int missing_threads(int needed) {
  _Alignas(16) static char stack[PROBE_STACK_BYTES];
  pid_t probes[MOST_THREADS];
  int count = 0;
  for (; count < needed; count++) {
    probes[count] = clone(end_at_once, stack + sizeof stack, CLONE_VM | CLONE_VFORK, NULL);
    if (probes[count] < 0) break;
  }
  int missing = count < needed && errno == EAGAIN ? needed - count : 0;
  while (count > 0) waitpid(probes[--count], NULL, __WALL);
  return missing;
}

void require_threads(int needed) {
  uint64_t limit = limit_on(RLIMIT_NPROC).rlim_cur;
  if (limit == RLIM_INFINITY || limit >= running_threads() + needed) return;
  int missing = missing_threads(needed);
  if (missing == 0) return;
  fail(STATUS_SURROUNDINGS,
       "Cannot start %d threads with at most %" PRIu64 " for all your processes: "
       "raise \"ulimit -u\" to %" PRIu64 " or more, or end some of them",
       needed, limit, limit + missing);
}

void require_files_and_data(void) {
  require_open_files();
  require_data();
}
