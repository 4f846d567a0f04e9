// The crash report of a native program, in the format of `../native/crash.c`.
#pragma once

#include <signal.h>
#include <stdbool.h>

#include "identity.h"
#include "unwind.h"

#pragma GCC visibility push(hidden)

void prepare_report(const struct identity *identity, const char *folder_pattern);

// Writes the file, then stderr, with async-signal-safe calls alone. The caller must then end the
// process, since any other thread that comes to report waits for that.
void report_crash(const siginfo_t *info, void *context);

// Waits for any other thread's report, and says whether this process has yet to leave one.
bool take_turn(void);
void end_turn(void);

// For a thread that has the turn. `heading` and `cause` are whole lines.
void write_report(const char *heading, const char *cause, const struct native_stack *stack);

#pragma GCC visibility pop
