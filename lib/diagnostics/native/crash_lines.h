// What the crash reports of prony and of a program under `prony exec` have in common.
#pragma once

#include <signal.h>

#include "stack_walk.h"
#include "text.h"

#pragma GCC visibility push(hidden)

enum { FATAL_SIGNAL_COUNT = 6 };
extern const int FATAL_SIGNALS[FATAL_SIGNAL_COUNT];

void add_heading(struct text *report, int number, struct registers registers);
void add_cause(struct text *report, const siginfo_t *info);
void add_time(struct text *report);

// As glibc writes it, `MODULE(+OFFSET)[ADDRESS]`, which is what addr2line needs. Without a module,
// the address stands alone.
void add_native_place(struct text *text, const char *module, uintptr_t offset, uintptr_t address);

#pragma GCC visibility pop
