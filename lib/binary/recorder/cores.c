// Whether this rank has a core to itself. It is found without a message, since a message would
// disturb a job in which some rank runs without the recorder.
#define _GNU_SOURCE
#include "clock.h"

#include <dirent.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "../../diagnostics/native/text.h"
#include "../../diagnostics/preload/identity.h"

// Enough for 8,192 cores.
typedef cpu_set_t cores[8];

static int number_at(const char *text) { return text ? (int)parse_number(&text, 10) : 0; }

// The first line of a file, or an empty one. It lasts until the next call.
static const char *first_line(const char *path) {
  static char line[512];
  FILE *file = fopen(path, "re");
  if (!file || !fgets(line, sizeof line, file)) *line = '\0';
  if (file) fclose(file);
  return line;
}

static pid_t parent_of(pid_t pid) {
  char path[64];
  snprintf(path, sizeof path, "/proc/%d/stat", pid);
  const char *name_end = strrchr(first_line(path), ')');
  return name_end ? number_at(name_end + strlen(") S ")) : 0;
}

// Slurm's variable starts with the count of the first node, which has the most.
static int ranks_on_this_host(int rank_count) {
  static const char *const NAMES[] = {
      "OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS",           "MV2_COMM_WORLD_LOCAL_SIZE",
      "PALS_LOCAL_SIZE",            "SLURM_STEP_TASKS_PER_NODE", NULL,
  };
  int count = 0;
  for (const char *const *name = NAMES; *name && count == 0; name++) {
    count = number_at(variable(*name));
  }
  return count > 0 && count < rank_count ? count : rank_count;
}

// A container may see every core, and have the time of only a few.
static bool exceeds_quota(int rank_count) {
  const char *line = first_line("/sys/fs/cgroup/cpu.max"), *space = strchr(line, ' ');
  int64_t quota = number_at(line);
  return quota > 0 && space && quota < (int64_t)rank_count * number_at(space + 1);
}

struct family {
  int count;
  // Those that may run on one of this rank's cores.
  int rival_count;
};

static struct family children_of(pid_t parent, const cpu_set_t *own) {
  struct family family = {0};
  DIR *processes = opendir("/proc");
  for (struct dirent *entry; processes && (entry = readdir(processes));) {
    pid_t pid = number_at(entry->d_name);
    cores theirs;
    if (pid == 0 || parent_of(pid) != parent) continue;
    if (sched_getaffinity(pid, sizeof(cores), theirs) != 0) continue;
    CPU_AND_S(sizeof(cores), theirs, theirs, own);
    family.count++;
    family.rival_count += CPU_COUNT_S(sizeof(cores), theirs) > 0;
  }
  if (processes) closedir(processes);
  return family;
}

bool ranks_share_cores(int rank_count) {
  int local_count = ranks_on_this_host(rank_count);
  cores own;
  if (exceeds_quota(local_count) || sched_getaffinity(0, sizeof own, own) != 0) return true;
  int core_count = CPU_COUNT_S(sizeof own, own);
  if (local_count <= core_count) return false;
  // Each may be bound to other cores. They are the children of one launcher, perhaps by scripts.
  for (pid_t parent = getppid(); parent > 0; parent = parent_of(parent)) {
    struct family family = children_of(parent, own);
    if (family.count >= local_count) return family.rival_count > core_count;
  }
  return true;
}
