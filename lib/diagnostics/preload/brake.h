// The brake of a native program. `../brake.ts` has the same lines and the same rhythm.
#pragma once

#include "identity.h"

#pragma GCC visibility push(hidden)

struct brake {
  const char *path;
  int64_t timeout_milliseconds;
  int messages; // A descriptor, since stderr may be the debug file by now.
};

// Returns once the file is gone, with `messages` closed.
void hold_at_brake(struct brake brake, const struct identity *identity);

#pragma GCC visibility pop
