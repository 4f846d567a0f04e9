#include "job_starters.h"

#include <string.h>

static const char *const JOB_STARTERS[] = {
    "mpirun", "mpiexec", "mpirun_rsh", "srun", "orterun",
    "prterun", "oshrun", "aprun", "jsrun", NULL,
};

// Debian adds a suffix, as in mpirun.openmpi.
bool starts_jobs(const char *name) {
  size_t length = strcspn(name, ".");
  if (strcmp(name + length, ".sh") == 0) return false;
  for (const char *const *starter = JOB_STARTERS; *starter; starter++) {
    if (strlen(*starter) == length && strncmp(name, *starter, length) == 0) return true;
  }
  return false;
}

void add_job_starter_advice(struct text *text, const char *name) {
  text_add(text, "The ranks get no diagnostics this way, since other hosts lack the library: ");
  text_add(text, "write \"");
  text_add(text, name);
  text_add(text, " prony exec -- PROGRAM\"");
}
