#define _GNU_SOURCE
#include "identity.h"

#include <stdbool.h>
#include <string.h>
#include <unistd.h>

static const char *const RANK_VARIABLES[] = {
    "OMPI_COMM_WORLD_RANK", "PMIX_RANK",   "PMI_RANK",     "PSC_MPI_RANK",
    "MPI_RANKID",           "MPIRUN_RANK", "SLURM_PROCID", NULL,
};
static const char *const JOB_VARIABLES[] = {"SLURM_JOB_ID", "SLURM_JOBID", NULL};

char *variable(const char *name) {
  size_t length = strlen(name);
  for (char **entry = environ; entry && *entry; entry++) {
    if (strncmp(*entry, name, length) == 0 && (*entry)[length] == '=') return *entry + length + 1;
  }
  return NULL;
}

static const char *first_number(const char *const *names) {
  for (; *names; names++) {
    const char *value = variable(*names);
    if (value && *value && value[strspn(value, "0123456789")] == '\0') return value;
  }
  return "";
}

void identify(struct identity *identity) {
  *identity = (struct identity){.pid = (uint64_t)getpid()};
  gethostname(identity->host, sizeof identity->host - 1);
  text_add(&TEXT_IN(identity->rank), first_number(RANK_VARIABLES));
  text_add(&TEXT_IN(identity->slurm_job), first_number(JOB_VARIABLES));
}

void add_label(struct text *text, const struct identity *identity) {
  add_expanded(text, "%h.%r", identity);
}

void add_expanded(struct text *text, const char *pattern, const struct identity *identity) {
  for (; *pattern; pattern++) {
    bool is_field = pattern[0] == '%' && pattern[1] && strchr("hprj%", pattern[1]);
    char field = is_field ? *++pattern : '\0';
    if (field == 'h') text_add(text, identity->host);
    else if (field == 'j') text_add(text, *identity->slurm_job ? identity->slurm_job : "local");
    else if (field == 'r' && *identity->rank) text_add(text, identity->rank);
    else if (field == 'r' || field == 'p') text_add_decimal(text, identity->pid);
    else text_add_bytes(text, pattern, 1);
  }
}
