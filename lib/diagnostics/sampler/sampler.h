// A thread that sleeps inside a program under `prony exec`, and tells its stacks on request.
#pragma once

#include "../preload/identity.h"

#pragma GCC visibility push(hidden)

// `folder_pattern` is the crash folder, where it looks for the request file. It may be null.
void start_sampler(const struct identity *identity, const char *folder_pattern);

#pragma GCC visibility pop
