// Sends, receives and probes.
#include "messages.h"

#include <stdio.h>

#include "output.h"

// Room for a rank of 8 digits and a tag of 10, each after a space.
#define WILDCARDS_FORMAT " %-8d %-10d"
enum { ANY = -1 };

// One direction of a call, as the program gave it.
struct half {
  const char *verb;
  word count, type, peer, tag, communicator;
};

static struct message describe(struct call *call, const struct half *half) {
  struct message message = {half->verb, *half->verb == 'r',
                            communicator_for(call, half->communicator), half->peer, half->tag,
                            bytes_of(count_of(call, half->count), half->type)};
  bool has_peer = message.communicator && message.peer < message.communicator->size &&
                  (message.peer >= 0 || (message.is_receive && message.peer == abi.any_source));
  if (!has_peer) message.communicator = NULL;
  return message;
}

static struct message describe_received(struct call *call, struct half half, word status) {
  half.peer = source_in(status);
  half.tag = tag_in(status);
  return describe(call, &half);
}

static void put_envelope(const struct message *message) {
  put_number(message->communicator->members[message->peer]);
  put_number(message->tag);
}

void resolve_wildcards(const struct request *request, word status) {
  char text[32];
  const int *members = request->message.communicator->members;
  snprintf(text, sizeof text, WILDCARDS_FORMAT, members[source_in(status)], tag_in(status));
  overwrite(request->wildcards, text);
}

static void post(struct call *call, struct request *request) {
  const struct message *message = &request->message;
  if (!message->communicator) return;
  request->line = begin_line(call, message->communicator, true, message->verb);
  request->is_pending = true;
  bool has_any_source = message->is_receive && message->peer == abi.any_source;
  bool has_any_tag = message->is_receive && message->tag == abi.any_tag;
  request->wildcards = has_any_source || has_any_tag ? output_offset() : 0;
  if (request->wildcards) {
    put_formatted(WILDCARDS_FORMAT,
                  has_any_source ? ANY : message->communicator->members[message->peer],
                  has_any_tag ? ANY : message->tag);
  } else put_envelope(message);
  put_number(message->bytes);
  put_number(request->id);
  put("\n");
}

static struct request *open_request(struct call *call, const struct message *message,
                                    word variable) {
  struct request *request = add_request(variable);
  if (!request) return NULL;
  request->message = *message;
  request->is_persistent = has(call, PERSISTENT);
  if (message->communicator) message->communicator->holder_count++;
  if (!request->is_persistent) post(call, request);
  return request;
}

// The main thread must not wait for another's messages, nor hold them back. So they are written as
// requests, before they are really posted, and then freed.
static void block_aside(struct call *call, const struct half *halves[2], const word *status) {
  struct request *requests[2] = {0};
  lock_tables();
  for (int index = 0; index < 2; index++) {
    if (!halves[index]) continue;
    struct message message = describe(call, halves[index]);
    requests[index] = open_request(call, &message, (word)&abi.null_request);
  }
  unlock_tables();
  bool has_status = forward(call) && halves[1];
  for (int index = 0; index < 2; index++) {
    if (!requests[index]) continue;
    complete(call, requests[index], has_status ? *status : 0);
    remove_request(requests[index]);
  }
}

static void put_message(const struct message *message) {
  if (!message->communicator) return;
  put_envelope(message);
  put_number(message->bytes);
}

// A blocking call. It may lack either half, and has a status if it receives.
static void block(struct call *call, const struct half *send, const struct half *receive,
                  word *status) {
  word *own = OWN_STATUS;
  if (receive) supply_status(status, own);
  if (call->is_aside) return block_aside(call, (const struct half *[]){send, receive}, status);
  if (!forward(call)) return;
  struct message sent = {0}, received = {0};
  if (send) sent = describe(call, send);
  if (receive) received = describe_received(call, *receive, *status);
  const struct message *first = sent.communicator ? &sent : &received;
  if (!first->communicator) return;
  bool has_both = sent.communicator && received.communicator;
  begin_line(call, first->communicator, false, has_both ? "sendrecv" : first->verb);
  put_message(&sent);
  put_message(&received);
  put("\n");
}

static void on_message(struct call *call) {
  ARGUMENTS(call, buffer, count, type, peer, tag, communicator, request_or_status);
  struct half half = {call->function->verb, given->count, given->type,
                      given->peer,          given->tag,   given->communicator};
  if (has(call, IMMEDIATE | PERSISTENT)) {
    if (!forward(call)) return;
    struct message message = describe(call, &half);
    open_request(call, &message, given->request_or_status);
  } else if (*half.verb == 'r') block(call, NULL, &half, &given->request_or_status);
  else block(call, &half, NULL, NULL);
}

#define WRAP_MESSAGE(blocking, immediate, verb)                                                    \
  WRAP_COUNTED(blocking, on_message, verb, 0)                                                      \
  WRAP_COUNTED(immediate, on_message, verb, IMMEDIATE)                                             \
  WRAP_COUNTED(blocking##_init, on_message, verb, PERSISTENT)

WRAP_MESSAGE(Send, Isend, "send")
WRAP_MESSAGE(Rsend, Irsend, "send")
WRAP_MESSAGE(Ssend, Issend, "ssend")
WRAP_MESSAGE(Bsend, Ibsend, "bsend")
WRAP_MESSAGE(Recv, Irecv, "recv")

static void start(struct call *call, int count, word variables) {
  if (!forward(call)) return;
  for (int index = 0; index < count; index++) {
    word variable = variables + index * abi.handle_bytes;
    struct request *request = find_request(handle_at(variable, 0), variable);
    if (request) post(call, request);
  }
}

static void on_start(struct call *call) { start(call, 1, call->arguments[0]); }
static void on_start_all(struct call *call) { start(call, call->arguments[0], call->arguments[1]); }

WRAP(Start, on_start, "", 0)
WRAP(Startall, on_start_all, "", 0)

static void on_exchange(struct call *call) {
  ARGUMENTS(call, sent, send_count, send_type, destination, send_tag, received, count, type, source,
            tag, communicator, status);
  struct half send = {"send",             given->send_count, given->send_type,
                      given->destination, given->send_tag,   given->communicator};
  struct half receive = {"recv",        given->count, given->type,
                         given->source, given->tag,   given->communicator};
  block(call, &send, &receive, &given->status);
}

static void on_exchange_in_place(struct call *call) {
  ARGUMENTS(call, buffer, count, type, destination, send_tag, source, tag, communicator, status);
  struct half send = {"send",             given->count,    given->type,
                      given->destination, given->send_tag, given->communicator};
  struct half receive = {"recv",        given->count, given->type,
                         given->source, given->tag,   given->communicator};
  block(call, &send, &receive, &given->status);
}

WRAP_COUNTED(Sendrecv, on_exchange, "", 0)
WRAP_COUNTED(Sendrecv_replace, on_exchange_in_place, "", 0)

// A program may find one message again and again before it receives it.
static bool write_probe(struct call *call, const struct message *message) {
  static struct message latest;
  static uint64_t latest_end;
  bool is_repeated = latest_end == output_offset() && latest.peer == message->peer &&
                     latest.tag == message->tag && latest.communicator == message->communicator;
  if (is_repeated || !message->communicator || call->is_aside) return false;
  begin_line(call, message->communicator, false, "probe");
  put_envelope(message);
  put("\n");
  latest = *message;
  latest_end = output_offset();
  return true;
}

// A matching probe takes its message from all other receives, as one that is posted now would.
static void probe(struct call *call, bool matches) {
  ARGUMENTS(call, source, tag, communicator, flag);
  word *variable = &given->flag + has(call, POLLS), *status = variable + matches;
  supply_status(status, OWN_STATUS);
  if (!forward(call)) return;
  call->is_fruitless = has(call, POLLS) && !*(const int *)given->flag;
  if (call->is_fruitless) return;
  struct message message =
      describe_received(call, (struct half){"recv", .communicator = given->communicator}, *status);
  call->is_fruitless = !write_probe(call, &message);
  if (!matches) return;
  REAL(Get_elements_x, *status, abi.byte, &message.bytes);
  // Its handle is that of a message, which MPI must never be asked about as a request.
  message.is_receive = false;
  open_request(call, &message, *variable);
}

static void on_probe(struct call *call) { probe(call, false); }
static void on_matching_probe(struct call *call) { probe(call, true); }

static void on_matched_receive(struct call *call) {
  ARGUMENTS(call, buffer, count, type, message, request);
  word handle = given->message ? handle_at(given->message, 0) : 0;
  forward(call);
  struct request *request = find_request(handle, given->message);
  if (!request) return;
  if (has(call, IMMEDIATE) && call->result == 0) move_request(request, given->request);
  else complete(call, request, 0), remove_request(request);
}

WRAP(Probe, on_probe, "", 0)
WRAP(Iprobe, on_probe, "", POLLS)
WRAP(Mprobe, on_matching_probe, "", 0)
WRAP(Improbe, on_matching_probe, "", POLLS)
WRAP_COUNTED(Mrecv, on_matched_receive, "", 0)
WRAP_COUNTED(Imrecv, on_matched_receive, "", IMMEDIATE)

// It may wait for buffered sends, which is no computation.
static void on_detach(struct call *call) { forward(call); }

WRAP_COUNTED(Buffer_detach, on_detach, "", 0)
