// The crash report of a native program, in the format of `../native/crash.c`.
#pragma once

#include <signal.h>

#include "identity.h"

#pragma GCC visibility push(hidden)

void prepare_report(const struct identity *identity, const char *folder_pattern);

// Writes the file, then stderr. It makes only async-signal-safe calls, and serves once.
void report_crash(const siginfo_t *info, void *context);

#pragma GCC visibility pop
