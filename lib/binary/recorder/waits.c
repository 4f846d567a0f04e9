// Whatever ends a request. A test that succeeds is written as a wait. One that fails is not.
#include "messages.h"

#include <stdlib.h>
#include <string.h>

#include "output.h"

enum { MOST_ON_STACK = 64 };

static struct tally foreign_waits = {.name = "waits for requests that are not modelled"};

// Makes a comment of its line.
static void strike_out(struct request *request) {
  overwrite(request->line, "#");
  request->is_pending = false;
}

static void read_status(struct request *request, word status) {
  int was_cancelled = false;
  if (request->is_cancelled) REAL(Test_cancelled, status, &was_cancelled);
  if (was_cancelled) strike_out(request);
  else if (request->wildcards) resolve_wildcards(request, status);
}

static void end_request(struct call *call, struct request *request, const char *verb) {
  if (request->is_pending) {
    begin_line(call, NULL, false, verb);
    put_number(request->id);
    put("\n");
  }
  request->is_pending = request->is_cancelled = false;
}

void complete(struct call *call, struct request *request, word status) {
  if (request->is_pending && status) read_status(request, status);
  end_request(call, request, call->is_aside ? "free" : "wait");
}

// Where a wait or a test has its arguments. Without `indices`, it is for all of its requests.
struct waiting {
  int count;
  word variables, *statuses;
  word flag, indices, completed_count;
};

// MPI has overwritten the handles, so `handles` is a copy.
static void take(struct call *call, const struct waiting *waiting, word handles, int index,
                 word status) {
  word handle = handle_at(handles, index);
  if (handle == abi.null_request) return;
  struct request *request = find_request(handle, waiting->variables + index * abi.handle_bytes);
  if (!request) return count_unmodelled(call, &foreign_waits);
  complete(call, request, status);
  if (!request->is_persistent) remove_request(request);
}

static void take_completed(struct call *call, const struct waiting *waiting, word handles) {
  const int *indices = (const int *)waiting->indices;
  int count = waiting->completed_count ? *(const int *)waiting->completed_count
              : indices                ? *indices != UNDEFINED
                                       : waiting->count;
  call->is_fruitless = count <= 0 || (waiting->flag && !*(const int *)waiting->flag);
  for (int done = 0; done < count && !call->is_fruitless; done++) {
    word status = *waiting->statuses + done * abi.status_bytes;
    take(call, waiting, handles, indices ? indices[done] : done, status);
  }
}

// After an error, only the handles tell which requests are gone.
static void take_nulled(struct call *call, const struct waiting *waiting, word handles) {
  for (int index = 0; index < waiting->count; index++) {
    bool is_gone = handle_at(waiting->variables, index) == abi.null_request;
    if (is_gone) take(call, waiting, handles, index, 0);
  }
}

static void wait_for(struct call *call, struct waiting waiting) {
  enum { WORDS_EACH = 1 + LARGEST_STATUS_BYTES / sizeof(word) };
  if (waiting.count < 0 || !waiting.variables) waiting.count = 0;
  word on_stack[(MOST_ON_STACK + 1) * WORDS_EACH];
  word *room = waiting.count <= MOST_ON_STACK
                   ? on_stack
                   : allocate(waiting.count * WORDS_EACH * sizeof(word));
  if (!room) return pass_on(call);
  if (waiting.count > 0) memcpy(room, (void *)waiting.variables, waiting.count * abi.handle_bytes);
  supply_status(waiting.statuses, room + waiting.count);
  if (forward(call)) take_completed(call, &waiting, (word)room);
  else take_nulled(call, &waiting, (word)room);
  if (room != on_stack) free(room);
}

// Each test has the arguments of its wait, with a flag before the last, unless it has a count.
static void on_wait(struct call *call) {
  word *given = call->arguments, polls = has(call, POLLS);
  wait_for(call, (struct waiting){1, given[0], given + 1 + polls, .flag = polls ? given[1] : 0});
}

static void on_wait_all(struct call *call) {
  word *given = call->arguments, polls = has(call, POLLS);
  wait_for(call,
           (struct waiting){given[0], given[1], given + 2 + polls, .flag = polls ? given[2] : 0});
}

static void on_wait_any(struct call *call) {
  word *given = call->arguments, polls = has(call, POLLS);
  wait_for(call, (struct waiting){given[0], given[1], given + 3 + polls,
                                  .flag = polls ? given[3] : 0, .indices = given[2]});
}

static void on_wait_some(struct call *call) {
  word *given = call->arguments;
  wait_for(call, (struct waiting){given[0], given[1], given + 4, .indices = given[3],
                                  .completed_count = given[2]});
}

WRAP(Wait, on_wait, "", 0)
WRAP(Test, on_wait, "", POLLS)
WRAP(Waitall, on_wait_all, "", 0)
WRAP(Testall, on_wait_all, "", POLLS)
WRAP(Waitany, on_wait_any, "", 0)
WRAP(Testany, on_wait_any, "", POLLS)
WRAP(Waitsome, on_wait_some, "", 0)
WRAP(Testsome, on_wait_some, "", POLLS)

// A test that leaves the request to the program.
static void on_get_status(struct call *call) {
  ARGUMENTS(call, handle, flag, status);
  supply_status(&given->status, OWN_STATUS);
  if (!forward(call)) return;
  struct request *request = find_request(handle_of(given->handle), 0);
  call->is_fruitless = !*(const int *)given->flag || !request || !request->is_pending;
  if (!call->is_fruitless) complete(call, request, given->status);
}

static void on_cancel(struct call *call) {
  word variable = call->arguments[0];
  struct request *request = forward(call) ? find_request(handle_at(variable, 0), variable) : NULL;
  if (request) request->is_cancelled = true;
}

// For a request that will have no wait. Returns whether a receive still lacks its message.
static bool take_last_look(struct request *request) {
  if (!request->is_pending || !(request->message.is_receive || request->is_cancelled)) return false;
  word *status = OWN_STATUS;
  int is_complete = false;
  REAL(Request_get_status, request->handle, &is_complete, status);
  if (is_complete) read_status(request, (word)status);
  return !is_complete && request->message.is_receive;
}

static void on_free(struct call *call) {
  word variable = call->arguments[0];
  lock_tables();
  struct request *request = variable ? find_request(handle_at(variable, 0), variable) : NULL;
  if (request && take_last_look(request) && request->is_cancelled) strike_out(request);
  unlock_tables();
  if (!forward(call) || !request) return;
  end_request(call, request, "free");
  remove_request(request);
}

WRAP(Request_get_status, on_get_status, "", POLLS)
WRAP(Cancel, on_cancel, "", 0)
WRAP(Request_free, on_free, "", 0)

void settle_requests(struct call *call) {
  for (struct request *request; (request = any_request()); remove_request(request)) {
    if (take_last_look(request)) strike_out(request);
    end_request(call, request, "free");
  }
}
