// One MPI call on its way through the recorder.
#pragma once

#include "abi.h"

#pragma GCC visibility push(hidden)

struct call;
struct communicator;

// What calls that are not modelled have cost.
struct tally {
  const char *name;
  // Whether ranks may wait for each other in it, however short it was here.
  bool communicates;
  int64_t count, nanoseconds;
  struct tally *next;
};

enum trait {
  // It returns a request.
  IMMEDIATE = 1,
  // Its request is started later, any number of times.
  PERSISTENT = 2,
  // It returns at once, and says whether it has found anything.
  POLLS = 4,
  // Its counts have 64 bits.
  LARGE = 8,
};

struct function {
  void (*handler)(struct call *);
  // What its line says, without the `i` of an immediate call.
  const char *verb;
  unsigned traits;
  // Its name, and what it has cost if it is not modelled.
  struct tally tally;
  // MPI's own, once it has been looked up.
  void *_Atomic next;
};

struct call {
  struct function *function;
  // A handler reads them as a structure of words, and may change them before `forward`.
  word *arguments;
  const uintptr_t *return_slot;
  int result;
  // Whether another thread makes it than the one that started MPI.
  bool is_aside;
  // Set by a handler, for a poll that has found nothing new.
  bool is_fruitless;
  bool has_arrived, is_computation;
  int64_t entry_time, wall_entry_time;
};

enum { MOST_ARGUMENTS = 13 };

// Every wrapper takes the most arguments that any call has, and passes them all on. The extra ones
// are whatever the caller's registers and stack hold, and MPI never reads them.
#define WRAPPER(name, handler, verb, traits)                                                       \
  EXPORTED int name(word a, word b, word c, word d, word e, word f, word g, word h, word i,       \
                    word j, word k, word l, word m) {                                              \
    static struct function function = {handler, verb, traits, {#name, 0, 0, 0, 0}, 0};             \
    word arguments[MOST_ARGUMENTS] = {a, b, c, d, e, f, g, h, i, j, k, l, m};                      \
    return intercept(&function, arguments, (const uintptr_t *)__builtin_frame_address(0) + 1);     \
  }

// Fortran's bindings call the PMPI name.
#define WRAP(name, handler, verb, traits)                                                          \
  WRAPPER(MPI_##name, handler, verb, traits) WRAPPER(PMPI_##name, handler, verb, traits)

// The call, and its twin of MPI 4 for large counts.
#define WRAP_COUNTED(name, handler, verb, traits)                                                  \
  WRAP(name, handler, verb, traits) WRAP(name##_c, handler, verb, (traits) | LARGE)

#define ARGUMENTS(call, ...) struct { word __VA_ARGS__; } *given = (void *)(call)->arguments

int intercept(struct function *function, word *arguments, const uintptr_t *return_slot);

static inline bool has(const struct call *call, enum trait trait) {
  return call->function->traits & trait;
}

static inline int64_t count_of(const struct call *call, word argument) {
  return has(call, LARGE) ? argument : (int)argument;
}

static inline int64_t count_at(const struct call *call, word array, size_t index) {
  return has(call, LARGE) ? ((const int64_t *)array)[index] : ((const int *)array)[index];
}

static inline int64_t bytes_of(int64_t count, word type) {
  return count * element_bytes(type, count);
}

// Ends the computation before the call. Only from then on may the handler touch the recorder's
// tables, which it has to itself until it returns.
void arrive(struct call *call);
// Makes the real call, and then arrives. Returns whether the call has succeeded.
bool forward(struct call *call);
// Makes the real call as if it were part of the program: its time is computation, and the calls
// that it makes are recorded.
void pass_on(struct call *call);
// For a handler that needs the tables before the real call.
void lock_tables(void);
void unlock_tables(void);

// Adds a forwarded call to a tally, and its time to the computation.
void count_unmodelled(struct call *call, struct tally *tally);
// The handler of a call in which ranks may wait for each other in a way that is not modelled.
void on_unmodelled_communication(struct call *call);
// The tallies that are not empty.
extern struct tally *tallies;

// Writes the computation that came before the call, the change of communicator if there is one,
// and then the start of the call's own line. Returns the offset of that line.
uint64_t begin_line(struct call *call, const struct communicator *communicator, bool is_immediate,
                    const char *verb);

// Calls are recorded between these two. The caller of the first is the rank's main thread.
void start_recording(void);
void stop_recording(void);

#pragma GCC visibility pop
