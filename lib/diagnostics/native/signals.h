// What the handlers have in common.
#pragma once

#include <signal.h>

#include "text.h"

#pragma GCC visibility push(hidden)

// All other signals wait while a handler runs, and interrupted system calls restart.
void handle_signal(int number, void (*handler)(int, siginfo_t *, void *), struct sigaction *former);

void unblock_signal(int number);

// Adds, for example, `SIGINT (interrupted)`.
void add_signal_name(struct text *text, int number);

#pragma GCC visibility pop
