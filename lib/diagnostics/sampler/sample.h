// Takes the stack of a thread in such a way that the program cannot notice.
#pragma once

#include <sys/types.h>

#include "walk.h"

#pragma GCC visibility push(hidden)

// Gives `running`, `waiting`, or `unanswered` with an empty stack. Null if the thread has ended.
const char *sample_thread(pid_t thread, struct thread_stack *stack, const struct memory_map *map);

// The start of a file in /proc/self/task/THREAD, valid until the next call. Empty if it is absent.
const char *read_thread_file(pid_t thread, const char *name);

bool has_ended(pid_t thread);

// Wakes the thread from a wait, and does no more. False if there is no such thread.
bool send_private_signal(pid_t thread);

#pragma GCC visibility pop
