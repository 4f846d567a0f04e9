// The requests that the program holds.
#pragma once

#include "communicators.h"

#pragma GCC visibility push(hidden)

struct message {
  const char *verb;
  bool is_receive;
  // Null if the message is not modelled, or its peer is MPI_PROC_NULL.
  struct communicator *communicator;
  // As the program gave them.
  int peer, tag;
  int64_t bytes;
};

enum index { BY_HANDLE, BY_VARIABLE, INDEX_COUNT };

struct request {
  // Its number in the recording, which is given to another once it is freed.
  int id;
  // Whether it has a line that no wait has followed yet.
  bool is_pending;
  bool is_persistent, is_cancelled;
  struct message message;
  // Offsets in the output: of its line, and of the peer and tag that a wildcard has left open.
  uint64_t line, wildcards;
  word handle, variable;
  struct request *next[INDEX_COUNT], *previous[INDEX_COUNT];
};

// `variable` is where the program has had MPI put the handle. Null if there is no memory.
struct request *add_request(word variable);
// Null for a request of a call that is not modelled.
struct request *find_request(word handle, word variable);
// Gives it the handle that is now in `variable`.
void move_request(struct request *request, word variable);
void remove_request(struct request *request);
// Some request that has not been removed, or null.
struct request *any_request(void);

// Writes the start of a collective's line. An immediate one has its request's handle in `variable`.
void begin_collective(struct call *call, const struct communicator *communicator, word variable);

#pragma GCC visibility pop
