#include "communicators.h"

#include <stdlib.h>
#include <string.h>

#include "output.h"
#include "requests.h"

enum { BUCKET_COUNT = 509 };

const struct communicator *current_communicator;

static struct communicator *buckets[BUCKET_COUNT], *spare, *world;
static int id_count;
static word world_group;
static struct tally intercommunicators = {.name = "calls on intercommunicators",
                                          .communicates = true};

// The link that holds the communicator, or else the null at the end of its bucket.
static struct communicator **link_to(word handle) {
  struct communicator **link = &buckets[(uintptr_t)handle % BUCKET_COUNT];
  while (*link && (*link)->handle != handle) link = &(*link)->next;
  return link;
}

struct communicator *communicator_for(struct call *call, word handle) {
  struct communicator *communicator = *link_to(handle_of(handle));
  if (!communicator) count_unmodelled(call, &intercommunicators);
  return communicator;
}

void release_communicator(struct communicator *communicator) {
  if (--communicator->holder_count > 0) return;
  if (communicator == current_communicator) current_communicator = NULL;
  free(communicator->members);
  *communicator = (struct communicator){.id = communicator->id, .next = spare};
  spare = communicator;
}

static void forget(word handle) {
  struct communicator **link = link_to(handle), *communicator = *link;
  if (!communicator) return;
  *link = communicator->next;
  release_communicator(communicator);
}

static void find_members(struct communicator *communicator) {
  int *positions = allocate(communicator->size * sizeof(int));
  if (!positions) return;
  for (int position = 0; position < communicator->size; position++) positions[position] = position;
  word group = 0;
  REAL(Comm_group, communicator->handle, &group);
  if (world_group == 0) REAL(Comm_group, abi.world, &world_group);
  REAL(Group_translate_ranks, group, communicator->size, positions, world_group,
       communicator->members);
  REAL(Group_free, &group, 0);
  free(positions);
}

// MPI is not asked about a duplicate, which may not be ready yet.
static struct communicator *add(word handle, const struct communicator *original) {
  forget(handle);
  struct communicator *made = spare ? spare : allocate(sizeof *made);
  if (!made) return NULL;
  if (made == spare) spare = spare->next;
  else made->id = id_count++;
  made->next = NULL;
  made->handle = handle;
  made->holder_count = 1;
  if (original) made->size = original->size, made->position = original->position;
  else REAL(Comm_size, handle, &made->size), REAL(Comm_rank, handle, &made->position);
  if (!(made->members = allocate(made->size * sizeof(int)))) return NULL;
  if (original) memcpy(made->members, original->members, made->size * sizeof(int));
  else if (world) find_members(made);
  else for (int rank = 0; rank < made->size; rank++) made->members[rank] = rank;
  return *link_to(handle) = made;
}

// Members are listed in runs: the first, their count, and the step.
static void define(const struct communicator *made, const struct communicator *parent) {
  put("0 comm");
  put_number(made->id);
  put_number(parent->id);
  const int *members = made->members;
  for (int start = 0, end = 1; start < made->size; start = end++) {
    int step = end < made->size ? members[end] - members[start] : 1;
    while (end < made->size && members[end] - members[end - 1] == step) end++;
    put_number(members[start]);
    put_number(end - start);
    put_number(step);
  }
  put("\n");
}

void know_first_communicators(void) {
  current_communicator = world = add(abi.world, NULL);
  const struct communicator *self = world ? add(abi.self, NULL) : NULL;
  if (self) define(self, world);
}

enum way { DUPLICATE, SPLIT, SUBSET, AMONG_MEMBERS };

// The parent is always the first argument. An immediate call has its request last.
static void create(struct call *call, enum way way, int result_index) {
  if (!forward(call)) return;
  const struct communicator *parent = communicator_for(call, call->arguments[0]), *made = NULL;
  word handle = handle_at(call->arguments[result_index], 0);
  if (!parent) return;
  if (handle != abi.null_communicator) made = add(handle, way == DUPLICATE ? parent : NULL);
  if (made) define(made, parent);
  else if (way == AMONG_MEMBERS) return;
  begin_collective(call, way == AMONG_MEMBERS ? made : parent, call->arguments[result_index + 1]);
  if (way == SUBSET) put_number(made ? made->id : 0);
  if (way == SPLIT) put_number(made ? made->members[0] : -1), put_number(made ? made->position : 0);
  put("\n");
}

#define CREATES(name, way, result_index, verb, traits)                                             \
  static void on_##name(struct call *call) { create(call, way, result_index); }                    \
  WRAP(name, on_##name, verb, traits)

CREATES(Comm_dup, DUPLICATE, 1, "dup", 0)
CREATES(Comm_dup_with_info, DUPLICATE, 2, "dup", 0)
CREATES(Comm_idup, DUPLICATE, 1, "dup", IMMEDIATE)
CREATES(Comm_idup_with_info, DUPLICATE, 2, "dup", IMMEDIATE)
CREATES(Comm_create_group, AMONG_MEMBERS, 3, "dup", 0)
CREATES(Comm_split, SPLIT, 3, "split", 0)
CREATES(Comm_split_type, SPLIT, 4, "split", 0)
CREATES(Cart_sub, SPLIT, 2, "split", 0)
CREATES(Comm_create, SUBSET, 2, "create", 0)
CREATES(Cart_create, SUBSET, 5, "create", 0)
CREATES(Graph_create, SUBSET, 5, "create", 0)
CREATES(Dist_graph_create, SUBSET, 8, "create", 0)
CREATES(Dist_graph_create_adjacent, SUBSET, 9, "create", 0)

// A library may free communicators of its own, and communicate, as its attribute is deleted.
static void on_free(struct call *call) {
  word handle = call->arguments[0] ? handle_at(call->arguments[0], 0) : abi.null_communicator;
  lock_tables();
  const struct communicator *freed = *link_to(handle);
  unlock_tables();
  pass_on(call);
  lock_tables();
  if (call->result == 0 && *link_to(handle) == freed) forget(handle);
  unlock_tables();
}

WRAP(Comm_free, on_free, "", 0)
WRAP(Comm_disconnect, on_free, "", 0)
