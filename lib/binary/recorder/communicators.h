// The communicators that are modelled: the world, and those made from it.
#pragma once

#include "call.h"

#pragma GCC visibility push(hidden)

struct communicator {
  // The rank's own number for it, which is given to another once it is freed. The world is 0.
  int id;
  int size, position;
  // Their ranks in the world.
  int *members;
  word handle;
  // The program, and each request: one may be completed after its communicator has been freed.
  int holder_count;
  struct communicator *next;
};

// The one that the latest `use` line names.
extern const struct communicator *current_communicator;

void know_first_communicators(void);

// After `forward`. If the communicator is not modelled it gives null, and counts the call.
struct communicator *communicator_for(struct call *call, word handle);

void release_communicator(struct communicator *communicator);

#pragma GCC visibility pop
