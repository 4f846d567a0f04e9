// Takes the place of the default action of fatal signals, unseen by the program.
#pragma once

#include <signal.h>

#pragma GCC visibility push(hidden)

void watch_fatal_signals(void);

#pragma GCC visibility pop

// The C library's `sigaction`, by a name that nothing replaces.
int __sigaction(int number, const struct sigaction *action, struct sigaction *former);
