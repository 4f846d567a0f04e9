// Who this process is among the many of a job. It shares a table of tests with `../identity.ts`.
#pragma once

#include "../native/text.h"

#pragma GCC visibility push(hidden)

struct identity {
  char host[256];
  uint64_t pid;
  char rank[32]; // Either is empty if unknown.
  char slurm_job[32];
};

void identify(struct identity *identity);
void add_label(struct text *text, const struct identity *identity);
void add_expanded(struct text *text, const char *pattern, const struct identity *identity);

// As `getenv`, which a shell may replace by a function that works only once its `main` runs.
char *variable(const char *name);

#pragma GCC visibility pop
