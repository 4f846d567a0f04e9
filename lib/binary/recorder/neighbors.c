#include "neighbors.h"

#include "output.h"

static struct neighbors in_grid(word handle) {
  int dimension_count = 0;
  REAL(Cartdim_get, handle, &dimension_count);
  int count = 2 * dimension_count, *ranks = allocate(count * sizeof(int));
  if (!ranks) return (struct neighbors){0};
  for (int dimension = 0; dimension < dimension_count; dimension++) {
    REAL(Cart_shift, handle, dimension, 1, ranks + 2 * dimension, ranks + 2 * dimension + 1);
  }
  return (struct neighbors){count, count, ranks, ranks};
}

static struct neighbors in_graph(word handle, int position) {
  int count = 0;
  REAL(Graph_neighbors_count, handle, position, &count);
  int *ranks = allocate(count * sizeof(int));
  if (!ranks) return (struct neighbors){0};
  REAL(Graph_neighbors, handle, position, count, ranks);
  return (struct neighbors){count, count, ranks, ranks};
}

static struct neighbors in_distributed_graph(word handle) {
  int in = 0, out = 0, is_weighted;
  REAL(Dist_graph_neighbors_count, handle, &in, &out, &is_weighted);
  int *ranks = allocate(2 * (in + out) * sizeof(int));
  if (!ranks) return (struct neighbors){0};
  int *weights = ranks + in + out;
  REAL(Dist_graph_neighbors, handle, in, ranks, weights, out, ranks + in, weights + in);
  return (struct neighbors){in, out, ranks, ranks + in};
}

struct neighbors neighbors_in(const struct communicator *communicator) {
  word handle = communicator->handle;
  int topology = UNDEFINED;
  REAL(Topo_test, handle, &topology);
  if (topology == abi.cartesian) return in_grid(handle);
  if (topology == abi.graph) return in_graph(handle, communicator->position);
  return in_distributed_graph(handle);
}
