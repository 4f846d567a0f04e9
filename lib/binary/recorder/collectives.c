// Every line has a root, the count and the element size of the rank's own block, and then any lists
// of counts. MPI ignores some arguments away from the root or in place, so those are never read.
#include <stdlib.h>

#include "neighbors.h"
#include "output.h"
#include "requests.h"

struct collective {
  struct call *call;
  // Null if there is nothing to write.
  const struct communicator *communicator;
  // Only a reduction has one datatype on all ranks. Any other is counted in bytes, or its ranks
  // would cut a message into different segments.
  bool reduces;
};

// The request follows the communicator among the arguments.
static struct collective begin(struct call *call, const word *handle) {
  const struct communicator *communicator = forward(call) ? communicator_for(call, *handle) : NULL;
  if (communicator) begin_collective(call, communicator, handle[1]);
  return (struct collective){call, communicator, false};
}

static struct collective begin_reduction(struct call *call, const word *handle) {
  return (struct collective){call, begin(call, handle).communicator, true};
}

static bool is_root(struct collective collective, word root) {
  return collective.communicator && collective.communicator->position == (int)root;
}

static void put_count(struct collective collective, int64_t count, int64_t size) {
  put_number(collective.reduces ? count : count * size);
}

static void put_block(struct collective collective, int root, int64_t count, int64_t size) {
  put_number(root);
  put_count(collective, count, size);
  put_number(collective.reduces ? size : 1);
}

static void end_with_block(struct collective collective, word root, word count, word type) {
  if (!collective.communicator) return;
  count = count_of(collective.call, count);
  put_block(collective, root, count, element_bytes(type, count));
  put("\n");
}

static void end_with_list(struct collective collective, word root, word counts, word type) {
  const struct communicator *communicator = collective.communicator;
  if (!communicator) return;
  int64_t total = 0;
  for (int peer = 0; peer < communicator->size; peer++) {
    total += count_at(collective.call, counts, peer);
  }
  int64_t size = element_bytes(type, total);
  put_block(collective, root, count_at(collective.call, counts, communicator->position), size);
  for (int peer = 0; peer < communicator->size; peer++) {
    put_count(collective, count_at(collective.call, counts, peer), size);
  }
  put("\n");
}

static void on_barrier(struct call *call) {
  if (begin(call, call->arguments).communicator) put("\n");
}

static void on_broadcast(struct call *call) {
  ARGUMENTS(call, buffer, count, type, root, communicator);
  end_with_block(begin(call, &given->communicator), given->root, given->count, given->type);
}

static void on_reduce(struct call *call) {
  ARGUMENTS(call, sent, received, count, type, operation, root, communicator);
  struct collective collective = begin_reduction(call, &given->communicator);
  end_with_block(collective, given->root, given->count, given->type);
}

static void on_reduce_for_all(struct call *call) {
  ARGUMENTS(call, sent, received, count, type, operation, communicator);
  end_with_block(begin_reduction(call, &given->communicator), 0, given->count, given->type);
}

static void on_reduce_scatter(struct call *call) {
  ARGUMENTS(call, sent, received, counts, type, operation, communicator);
  end_with_list(begin_reduction(call, &given->communicator), 0, given->counts, given->type);
}

static void on_blocks(struct call *call) {
  ARGUMENTS(call, sent, send_count, send_type, received, count, type, communicator);
  struct collective collective = begin(call, &given->communicator);
  if (given->sent == abi.in_place) end_with_block(collective, 0, given->count, given->type);
  else end_with_block(collective, 0, given->send_count, given->send_type);
}

static void on_rooted_blocks(struct call *call) {
  ARGUMENTS(call, sent, send_count, send_type, received, count, type, root, communicator);
  struct collective collective = begin(call, &given->communicator);
  bool gathers = *call->function->verb == 'g';
  bool receives = is_root(collective, given->root) == gathers;
  if (receives) end_with_block(collective, given->root, given->count, given->type);
  else end_with_block(collective, given->root, given->send_count, given->send_type);
}

static void on_gather_list(struct call *call) {
  ARGUMENTS(call, sent, send_count, send_type, received, counts, offsets, type, root, communicator);
  struct collective collective = begin(call, &given->communicator);
  word root = given->root;
  if (is_root(collective, root)) end_with_list(collective, root, given->counts, given->type);
  else end_with_block(collective, root, given->send_count, given->send_type);
}

static void on_scatter_list(struct call *call) {
  ARGUMENTS(call, sent, counts, offsets, send_type, received, count, type, root, communicator);
  struct collective collective = begin(call, &given->communicator);
  word root = given->root;
  if (is_root(collective, root)) end_with_list(collective, root, given->counts, given->send_type);
  else end_with_block(collective, root, given->count, given->type);
}

static void on_allgather_list(struct call *call) {
  ARGUMENTS(call, sent, send_count, send_type, received, counts, offsets, type, communicator);
  end_with_list(begin(call, &given->communicator), 0, given->counts, given->type);
}

// Blocks of one count or of a list, and of one datatype or of a list.
struct blocks {
  word counts, types;
  bool lists_counts, lists_types;
};

static int64_t bytes_at(const struct call *call, struct blocks blocks, int index) {
  return bytes_of(blocks.lists_counts ? count_at(call, blocks.counts, index)
                                      : count_of(call, blocks.counts),
                  blocks.lists_types ? handle_at(blocks.types, index) : blocks.types);
}

static void exchange_lists(struct call *call, bool lists_types) {
  ARGUMENTS(call, sent, send_counts, send_offsets, send_types, received, counts, offsets, types,
            communicator);
  struct collective collective = begin(call, &given->communicator);
  if (!collective.communicator) return;
  struct blocks received = {given->counts, given->types, true, lists_types};
  struct blocks sent = {given->send_counts, given->send_types, true, lists_types};
  if (given->sent == abi.in_place) sent = received;
  int size = collective.communicator->size;
  put_block(collective, 0, 0, 1);
  for (int peer = 0; peer < size; peer++) put_number(bytes_at(call, sent, peer));
  for (int peer = 0; peer < size; peer++) put_number(bytes_at(call, received, peer));
  put("\n");
}

static void on_lists(struct call *call) { exchange_lists(call, false); }
static void on_typed_lists(struct call *call) { exchange_lists(call, true); }

// The line has the number of sources, the sources, and then each destination with its bytes.
static void exchange_with_neighbors(struct call *call, int communicator_index,
                                    struct blocks sent) {
  struct collective collective = begin(call, call->arguments + communicator_index);
  if (!collective.communicator) return;
  const int *members = collective.communicator->members;
  struct neighbors neighbors = neighbors_in(collective.communicator);
  int source_count = 0;
  for (int index = 0; index < neighbors.source_count; index++) {
    source_count += neighbors.sources[index] != abi.no_rank;
  }
  put_number(source_count);
  for (int index = 0; index < neighbors.source_count; index++) {
    if (neighbors.sources[index] != abi.no_rank) put_number(members[neighbors.sources[index]]);
  }
  for (int index = 0; index < neighbors.destination_count; index++) {
    if (neighbors.destinations[index] == abi.no_rank) continue;
    put_number(members[neighbors.destinations[index]]);
    put_number(bytes_at(call, sent, index));
  }
  free(neighbors.sources);
  put("\n");
}

#define NEIGHBORS(handler, communicator_index, type_index, lists_counts, lists_types)              \
  static void handler(struct call *call) {                                                         \
    struct blocks sent = {call->arguments[1], call->arguments[type_index], lists_counts,           \
                          lists_types};                                                            \
    exchange_with_neighbors(call, communicator_index, sent);                                       \
  }

NEIGHBORS(on_neighbor_blocks, 6, 2, false, false)
NEIGHBORS(on_neighbor_allgather_list, 7, 2, false, false)
NEIGHBORS(on_neighbor_lists, 8, 3, true, false)
NEIGHBORS(on_neighbor_typed_lists, 8, 3, true, true)

#define WRAP_COLLECTIVE(blocking, immediate, handler, verb)                                        \
  WRAP_COUNTED(blocking, handler, verb, 0)                                                         \
  WRAP_COUNTED(immediate, handler, verb, IMMEDIATE)                                                \
  WRAP_COUNTED(blocking##_init, on_unmodelled_communication, "", 0)

WRAP(Barrier, on_barrier, "barrier", 0)
WRAP(Ibarrier, on_barrier, "barrier", IMMEDIATE)
WRAP(Barrier_init, on_unmodelled_communication, "", 0)
WRAP_COLLECTIVE(Bcast, Ibcast, on_broadcast, "bcast")
WRAP_COLLECTIVE(Reduce, Ireduce, on_reduce, "reduce")
WRAP_COLLECTIVE(Allreduce, Iallreduce, on_reduce_for_all, "allreduce")
WRAP_COLLECTIVE(Scan, Iscan, on_reduce_for_all, "scan")
WRAP_COLLECTIVE(Exscan, Iexscan, on_reduce_for_all, "exscan")
WRAP_COLLECTIVE(Reduce_scatter_block, Ireduce_scatter_block, on_reduce_for_all, "reducescatter")
WRAP_COLLECTIVE(Reduce_scatter, Ireduce_scatter, on_reduce_scatter, "reducescatter")
WRAP_COLLECTIVE(Allgather, Iallgather, on_blocks, "allgather")
WRAP_COLLECTIVE(Alltoall, Ialltoall, on_blocks, "alltoall")
WRAP_COLLECTIVE(Gather, Igather, on_rooted_blocks, "gather")
WRAP_COLLECTIVE(Scatter, Iscatter, on_rooted_blocks, "scatter")
WRAP_COLLECTIVE(Gatherv, Igatherv, on_gather_list, "gatherv")
WRAP_COLLECTIVE(Scatterv, Iscatterv, on_scatter_list, "scatterv")
WRAP_COLLECTIVE(Allgatherv, Iallgatherv, on_allgather_list, "allgatherv")
WRAP_COLLECTIVE(Alltoallv, Ialltoallv, on_lists, "alltoallv")
WRAP_COLLECTIVE(Alltoallw, Ialltoallw, on_typed_lists, "alltoallv")
WRAP_COLLECTIVE(Neighbor_allgather, Ineighbor_allgather, on_neighbor_blocks, "neighbors")
WRAP_COLLECTIVE(Neighbor_alltoall, Ineighbor_alltoall, on_neighbor_blocks, "neighbors")
WRAP_COLLECTIVE(Neighbor_allgatherv, Ineighbor_allgatherv, on_neighbor_allgather_list, "neighbors")
WRAP_COLLECTIVE(Neighbor_alltoallv, Ineighbor_alltoallv, on_neighbor_lists, "neighbors")
WRAP_COLLECTIVE(Neighbor_alltoallw, Ineighbor_alltoallw, on_neighbor_typed_lists, "neighbors")
