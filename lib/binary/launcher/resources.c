/* What the machine, the cgroup and the ulimits allow. */

#include "launcher.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

static const uint64_t SMALLEST_HEAP_MEBIBYTES = 16;
static const uint64_t LARGEST_HEAP_MEBIBYTES = UINT64_C(1) << 24;

bool has_room(const char *folder, uint64_t total_bytes, uint64_t largest_bytes) {
  struct rlimit limit;
  if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < largest_bytes) return false;
  struct statvfs volume;
  if (statvfs(folder, &volume) != 0) return false;
  bool has_inodes = volume.f_files == 0 || volume.f_favail > 0;
  return has_inodes && (uint64_t)volume.f_bavail * volume.f_frsize >= total_bytes;
}

/* A limit on any ancestor binds too: Slurm sets it on the job, not on the task. */
static uint64_t lower_to_cgroup(uint64_t bytes, const char *mount, char *group, const char *name) {
  for (;;) {
    FILE *file = fopen(formatted("%s%s/%s", mount, group, name), "re");
    uint64_t limit_bytes;
    if (file && fscanf(file, "%" SCNu64, &limit_bytes) == 1 && limit_bytes < bytes) {
      bytes = limit_bytes;
    }
    if (file) fclose(file);
    char *last_slash = strrchr(group, '/');
    if (!last_slash) return bytes;
    *last_slash = '\0';
  }
}

static uint64_t memory_bytes(void) {
  uint64_t bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  FILE *groups = fopen("/proc/self/cgroup", "re");
  if (!groups) return bytes;
  for (char line[4096]; fgets(line, sizeof line, groups);) {
    line[strcspn(line, "\n")] = '\0';
    char *group = strchr(line, '/');
    if (!group) continue;
    if (strncmp(line, "0::", 3) == 0) {
      bytes = lower_to_cgroup(bytes, "/sys/fs/cgroup", group, "memory.max");
    } else if (strstr(line, ":memory:")) {
      bytes = lower_to_cgroup(bytes, "/sys/fs/cgroup/memory", group, "memory.limit_in_bytes");
    }
  }
  fclose(groups);
  return bytes;
}

uint64_t heap_mebibytes(void) {
  const char *chosen = getenv("PRONY_HEAP_MB");
  if (!chosen || !*chosen) {
    /* The rest is for typed arrays and the runtime, which lie outside the heap. */
    uint64_t share = memory_bytes() / 4 * 3 / MEBIBYTE;
    /* Here the runtime is already counted, and passing the limit harms no other process. */
    uint64_t address_share = spare_address_bytes() / 10 * 9 / MEBIBYTE;
    if (address_share < share) share = address_share;
    return share > SMALLEST_HEAP_MEBIBYTES ? share : SMALLEST_HEAP_MEBIBYTES;
  }
  uint64_t mebibytes = strtoull(chosen, NULL, 10);
  if (chosen[strspn(chosen, "0123456789")] != '\0' || mebibytes < SMALLEST_HEAP_MEBIBYTES ||
      mebibytes > LARGEST_HEAP_MEBIBYTES) {
    fail(STATUS_USAGE,
         "PRONY_HEAP_MB takes a whole number of mebibytes from %" PRIu64 " to %" PRIu64
         ", not \"%s\"",
         SMALLEST_HEAP_MEBIBYTES, LARGEST_HEAP_MEBIBYTES, chosen);
  }
  return mebibytes;
}
