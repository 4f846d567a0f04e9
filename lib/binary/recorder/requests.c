// Handles are not unique: both MPIs give one and the same to all sends that were over at once. So a
// request is known by its handle and the program's variable, or else is the oldest with its handle.
#include "requests.h"

#include "output.h"

enum { BUCKET_BITS = 14, BUCKET_COUNT = 1 << BUCKET_BITS };

// Each bucket is a ring, entered at its oldest request.
static struct request *buckets[INDEX_COUNT][BUCKET_COUNT], *spare;
static int id_count;

static struct request **bucket_for(enum index index, word handle, word variable) {
  uint64_t key = handle + (index == BY_VARIABLE ? 31 * (uint64_t)variable : 0);
  return &buckets[index][key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - BUCKET_BITS)];
}

static void enter(struct request *request, word variable) {
  request->handle = handle_at(variable, 0);
  request->variable = variable;
  for (enum index index = 0; index < INDEX_COUNT; index++) {
    struct request **bucket = bucket_for(index, request->handle, variable);
    if (!*bucket) *bucket = request->previous[index] = request;
    struct request *first = *bucket, *last = first->previous[index];
    request->next[index] = first, request->previous[index] = last;
    first->previous[index] = last->next[index] = request;
  }
}

static void withdraw(struct request *request) {
  for (enum index index = 0; index < INDEX_COUNT; index++) {
    struct request **bucket = bucket_for(index, request->handle, request->variable);
    struct request *next = request->next[index], *previous = request->previous[index];
    previous->next[index] = next, next->previous[index] = previous;
    if (*bucket == request) *bucket = next == request ? NULL : next;
  }
}

struct request *add_request(word variable) {
  struct request *request = spare ? spare : allocate(sizeof *request);
  if (!request) return NULL;
  if (request == spare) spare = spare->next[0];
  else request->id = ++id_count;
  enter(request, variable);
  return request;
}

static struct request *find_in(enum index index, word handle, word variable) {
  struct request *first = *bucket_for(index, handle, variable), *request = first;
  while (request) {
    if (request->handle == handle && (index == BY_HANDLE || request->variable == variable)) break;
    request = request->next[index] == first ? NULL : request->next[index];
  }
  return request;
}

struct request *find_request(word handle, word variable) {
  struct request *request = find_in(BY_VARIABLE, handle, variable);
  return request ? request : find_in(BY_HANDLE, handle, variable);
}

void move_request(struct request *request, word variable) {
  withdraw(request);
  enter(request, variable);
}

void remove_request(struct request *request) {
  withdraw(request);
  if (request->message.communicator) release_communicator(request->message.communicator);
  request->message.communicator = NULL;
  request->is_pending = request->is_persistent = request->is_cancelled = false;
  request->message.is_receive = false;
  request->wildcards = 0;
  request->next[0] = spare;
  spare = request;
}

struct request *any_request(void) {
  static size_t bucket;
  for (size_t tried = 0; tried < BUCKET_COUNT; tried++, bucket = (bucket + 1) % BUCKET_COUNT) {
    if (buckets[BY_HANDLE][bucket]) return buckets[BY_HANDLE][bucket];
  }
  return NULL;
}

void begin_collective(struct call *call, const struct communicator *communicator, word variable) {
  uint64_t line = begin_line(call, communicator, has(call, IMMEDIATE), call->function->verb);
  struct request *request = has(call, IMMEDIATE) ? add_request(variable) : NULL;
  if (!request) return;
  request->is_pending = true;
  request->line = line;
  put_number(request->id);
}
