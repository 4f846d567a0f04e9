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
/* The runtime's code, the reservations that stay real, and room for a small run. */
static const uint64_t LEAST_ADDRESS_KIBIBYTES = 1400000;
/* Of that, what is taken before any run. */
static const uint64_t RUNTIME_ADDRESS_KIBIBYTES = 1000000;
/* The runtime reserves 48 GiB at its start. Any limit below this is met by reservations.c. */
static const uint64_t AMPLE_ADDRESS_KIBIBYTES = 64 << 20;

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

static uint64_t kibibytes_of(int resource) {
  return limit_on(resource).rlim_cur / 1024;
}

static uint64_t stacks_kibibytes(void) {
  rlim_t stack_bytes = limit_on(RLIMIT_STACK).rlim_cur;
  if (stack_bytes == RLIM_INFINITY) stack_bytes = 8 * MEBIBYTE;
  return THREADS_WITH_FULL_STACK * (stack_bytes / 1024);
}

static void require_memory(int resource, const char *what, char flag, uint64_t least_kibibytes) {
  uint64_t limit = kibibytes_of(resource), needed = least_kibibytes + stacks_kibibytes();
  if (limit >= needed) return;
  fail(STATUS_SURROUNDINGS,
       "Cannot start with %s limited to %" PRIu64 " KiB: raise \"ulimit -%c\" to %" PRIu64
       ", and more for a large run. The runtime reserves most of that, but does not fill it",
       what, limit, flag, needed);
}

bool is_address_space_tight(void) {
  return kibibytes_of(RLIMIT_AS) < AMPLE_ADDRESS_KIBIBYTES + stacks_kibibytes();
}

uint64_t spare_address_bytes(void) {
  return (kibibytes_of(RLIMIT_AS) - RUNTIME_ADDRESS_KIBIBYTES - stacks_kibibytes()) * 1024;
}

const char *memory_limit(void) {
  bool is_data = kibibytes_of(RLIMIT_DATA) < kibibytes_of(RLIMIT_AS);
  int resource = is_data ? RLIMIT_DATA : RLIMIT_AS;
  if (limit_on(resource).rlim_cur == RLIM_INFINITY) return NULL;
  return formatted("\"ulimit -%c\" allows %" PRIu64 " KiB", is_data ? 'd' : 'v',
                   kibibytes_of(resource));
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

void require_files_and_memory(void) {
  require_open_files();
  require_memory(RLIMIT_AS, "virtual memory", 'v', LEAST_ADDRESS_KIBIBYTES);
  require_memory(RLIMIT_DATA, "data", 'd', LEAST_DATA_KIBIBYTES);
}
