// mpirun, srun and the like, which would hand LD_PRELOAD to hosts that lack the library.
#pragma once

#include <stdbool.h>

#include "../native/text.h"

#pragma GCC visibility push(hidden)

// `name` is a program's, without its folder.
bool starts_jobs(const char *name);

void add_job_starter_advice(struct text *text, const char *name);

#pragma GCC visibility pop
