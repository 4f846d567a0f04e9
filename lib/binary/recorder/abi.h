// What `mpi.h` would say, for whichever MPI the program has loaded.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "../../diagnostics/preload/wrapping.h"

#pragma GCC visibility push(hidden)

// Any argument of an MPI call. One that is an `int` has rubbish in its upper half.
typedef intptr_t word;

enum { UNDEFINED = -32766, LARGEST_STATUS_BYTES = 24 };

struct abi {
  size_t handle_bytes, status_bytes, source_offset, tag_offset;
  word world, self, null_communicator, null_request, byte, in_place, ignored_status;
  int any_source, any_tag, no_rank, cartesian, graph;
};

extern struct abi abi;

// Calls MPI itself, past the wrappers.
#define REAL(name, first, ...)                                                                     \
  ({                                                                                               \
    static void *_Atomic found;                                                                    \
    if (!found) found = next_function("PMPI_" #name);                                              \
    ((int (*)(word, ...))found)((word)(first), __VA_ARGS__);                                       \
  })

// Fills `abi`. Returns null, or else the name of an MPI whose ABI is unknown.
const char *identify_abi(void);

static inline word handle_of(word argument) {
  return abi.handle_bytes == sizeof(word) ? argument : (word)(uint32_t)argument;
}

static inline word handle_at(word array, size_t index) {
  if (abi.handle_bytes == sizeof(word)) return ((const word *)array)[index];
  return ((const uint32_t *)array)[index];
}

static inline int source_in(word status) { return *(const int *)(status + abi.source_offset); }
static inline int tag_in(word status) { return *(const int *)(status + abi.tag_offset); }

// The size of a datatype. That of no elements is 1, since their datatype may be null.
int64_t element_bytes(word type, int64_t count);

#pragma GCC visibility pop
