// Point-to-point messages, from the call that posts one to the call that completes it.
#pragma once

#include "requests.h"

#pragma GCC visibility push(hidden)

// Has MPI fill `own` if the program ignores the status.
static inline void supply_status(word *argument, void *own) {
  if (*argument == abi.ignored_status) *argument = (word)own;
}

#define OWN_STATUS ((word[LARGEST_STATUS_BYTES / sizeof(word)]){0})

// Puts the real source and tag in the line of a receive that had a wildcard.
void resolve_wildcards(const struct request *request, word status);

// Writes the wait for a request that MPI has completed. `status` may be null.
void complete(struct call *call, struct request *request, word status);

// Before MPI_Finalize: settles the requests that the program has never waited for.
void settle_requests(struct call *call);

#pragma GCC visibility pop
