// A rank's neighbours in the topology of a communicator.
#pragma once

#include "communicators.h"

#pragma GCC visibility push(hidden)

// Positions in the communicator, or MPI_PROC_NULL, in the order of a collective's blocks.
struct neighbors {
  int source_count, destination_count;
  // The caller frees `sources`, which holds both.
  int *sources, *destinations;
};

struct neighbors neighbors_in(const struct communicator *communicator);

#pragma GCC visibility pop
