// Serves a Batsim 5 scheduler's library on a socket, in place of the program. A scheduler that
// crashes or throws thus takes only this process with it, and leaves a backtrace of its own frames.
#pragma once

#include <stdbool.h>

#pragma GCC visibility push(hidden)

// Returns false if this process is not meant to hold one, and exits if it cannot be loaded.
bool load_edc(void);

_Noreturn void serve_edc(void);

#pragma GCC visibility pop
