// Numbers the places from which the program calls MPI.
#pragma once

#include <stdint.h>

#pragma GCC visibility push(hidden)

// `slot` is where a wrapper's return address lies on the stack. A new site gets its line in the
// output. 0 stands for an unknown one.
unsigned site_of(const uintptr_t *slot);

#pragma GCC visibility pop
