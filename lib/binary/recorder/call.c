#define _GNU_SOURCE
#include "call.h"

#include <errno.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "clock.h"
#include "communicators.h"
#include "output.h"
#include "sites.h"

enum {
  // A shorter time between two polls may be a loop that waits, and no work.
  SPIN_NANOSECONDS = 1000,
  // A shorter computation is added to the next one.
  SHORTEST_NANOSECONDS = 100,
};

struct tally *tallies;

static struct tally other_threads = {.name = "calls from other threads", .communicates = true};
static struct tally failures = {.name = "calls that failed"};

#define PER_THREAD __thread __attribute__((tls_model("initial-exec")))
// MPI calls its own entry points.
static PER_THREAD bool is_inside_mpi;
static PER_THREAD bool is_main_thread;

static atomic_bool is_on, is_locked;
// These are of the main thread: when it last left MPI, and the computation that has no line yet.
static int64_t exit_time, unwritten_time;
static bool was_fruitless;
// The short times in the latest run of polls. They were a wait if a poll that succeeds ends the run,
// and work if the program goes on without one.
static int64_t spin_time;

void lock_tables(void) {
  while (atomic_exchange_explicit(&is_locked, true, memory_order_acquire)) sched_yield();
}

void unlock_tables(void) { atomic_store_explicit(&is_locked, false, memory_order_release); }

void start_recording(void) {
  is_main_thread = is_on = true;
  exit_time = read_clock();
}

void stop_recording(void) { is_on = false; }

static int call_next(struct function *function, const word *given) {
  if (!function->next) function->next = next_function(function->tally.name);
  if (!function->next) {
    say("The program calls %s, which its MPI lacks", function->tally.name);
    abort();
  }
  return ((int (*)(word, ...))function->next)(given[0], given[1], given[2], given[3], given[4],
                                              given[5], given[6], given[7], given[8], given[9],
                                              given[10], given[11], given[12]);
}

static void add_to(struct tally *tally, const struct call *call) {
  if (tally->count++ == 0) tally->next = tallies, tallies = tally;
  tally->nanoseconds += nanoseconds_on(CLOCK_MONOTONIC) - call->wall_entry_time;
}

void count_unmodelled(struct call *call, struct tally *tally) {
  if (!call->is_computation) add_to(tally, call);
  call->is_computation = true;
}

void arrive(struct call *call) {
  call->has_arrived = true;
  lock_tables();
  if (call->is_aside) return add_to(&other_threads, call);
  int64_t time = time_between(exit_time, call->entry_time);
  if (!has(call, POLLS)) unwritten_time += spin_time + time, spin_time = 0;
  else if (was_fruitless && time < SPIN_NANOSECONDS) spin_time += time;
  else unwritten_time += time;
}

bool forward(struct call *call) {
  call->result = call_next(call->function, call->arguments);
  arrive(call);
  if (call->result != 0) count_unmodelled(call, &failures);
  return call->result == 0;
}

void pass_on(struct call *call) {
  is_inside_mpi = false;
  call->result = call_next(call->function, call->arguments);
}

int intercept(struct function *function, word *arguments, const uintptr_t *return_slot) {
  // Only the handlers of MPI_Init have no verb.
  if (is_inside_mpi || (!is_on && function->verb)) return call_next(function, arguments);
  int64_t wall_time = nanoseconds_on(CLOCK_MONOTONIC), time = read_entry_time(wall_time);
  is_inside_mpi = true;
  int programs_errno = errno;
  struct call call = {function, arguments, return_slot, .is_aside = !is_main_thread,
                      .entry_time = time, .wall_entry_time = wall_time};
  function->handler(&call);
  if (call.has_arrived) unlock_tables();
  if (call.has_arrived && !call.is_aside) {
    was_fruitless = call.is_fruitless;
    if (!was_fruitless) spin_time = 0;
    exit_time = call.is_computation ? call.entry_time : read_clock();
  }
  errno = programs_errno;
  is_inside_mpi = false;
  return call.result;
}

static inline void put_line(unsigned site, const char *verb, int64_t number) {
  put_digits(site);
  put(verb);
  put_number(number);
  put("\n");
}

uint64_t begin_line(struct call *call, const struct communicator *communicator, bool is_immediate,
                    const char *verb) {
  unsigned site = site_of(call->return_slot);
  if (!call->is_aside && unwritten_time >= SHORTEST_NANOSECONDS) {
    put_line(site, " busy", unwritten_time);
    unwritten_time = 0;
  }
  if (communicator && communicator != current_communicator) {
    current_communicator = communicator;
    put_line(site, " use", communicator->id);
  }
  uint64_t offset = output_offset();
  put_digits(site);
  put(" ");
  if (is_immediate) put("i");
  put(verb);
  return offset;
}
