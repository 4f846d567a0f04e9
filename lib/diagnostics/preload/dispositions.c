// Open MPI and others install a handler only where they find the default, and many handlers put
// the default back and raise the signal again. So the calls that set an action are wrapped: ours
// reads as the default, and the default installs ours.
//
// `dlsym` would tie the library to the builder's glibc, hence the calls by second names.
#define _GNU_SOURCE
#include "dispositions.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <unistd.h>

#include "../native/crash_lines.h"
#include "../native/signals.h"
#include "report.h"

#define EXPORTED __attribute__((visibility("default")))

// Null unless the program is built with a sanitizer.
__attribute__((weak)) __typeof__(sigaction) __interceptor_sigaction;
__attribute__((weak)) __typeof__(signal) __interceptor_signal;

static __typeof__(sigaction) own_sigaction __attribute__((alias("sigaction"), nothrow));

static bool is_watched[NSIG];
// What ours stands in for: the default, or a sanitizer's handler.
static struct sigaction hidden_actions[NSIG];

static void on_fatal_signal(int number, siginfo_t *info, void *context) {
  static atomic_flag has_crashed = ATOMIC_FLAG_INIT;
  // The first thread to crash reports, and then ends the process.
  if (atomic_flag_test_and_set(&has_crashed)) {
    for (;;) pause();
  }
  report_crash(info, context);
  const struct sigaction *hidden = &hidden_actions[number];
  if (hidden->sa_handler != SIG_DFL) hidden->sa_sigaction(number, info, context);
  __sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
  unblock_signal(number);
  raise(number);
  // The first process of a container is immune to its own signals.
  _exit(128 + number);
}

static bool is_ours(sighandler_t handler) { return (void *)handler == (void *)on_fatal_signal; }

static void stand_in(int number, bool also_for_sanitizer) {
  struct sigaction present;
  if (!is_watched[number] || __sigaction(number, NULL, &present) != 0) return;
  bool is_sanitizers = also_for_sanitizer && (present.sa_flags & SA_SIGINFO);
  if (present.sa_handler != SIG_DFL && !is_sanitizers) return;
  struct sigaction ours = {.sa_sigaction = on_fatal_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK};
  sigfillset(&ours.sa_mask);
  hidden_actions[number] = present;
  __sigaction(number, &ours, NULL);
}

void watch_fatal_signals(void) {
  for (size_t index = 0; index < FATAL_SIGNAL_COUNT; index++) {
    is_watched[FATAL_SIGNALS[index]] = true;
    stand_in(FATAL_SIGNALS[index], __interceptor_sigaction != NULL);
  }
}

// A sanitizer that is linked statically comes first, and it is the one that calls us.
static bool precedes_sanitizer(void) {
  __typeof__(sigaction) *volatile first = sigaction;
  return __interceptor_sigaction && first == own_sigaction;
}

EXPORTED int sigaction(int number, const struct sigaction *action, struct sigaction *former) {
  int result = precedes_sanitizer() ? __interceptor_sigaction(number, action, former)
                                    : __sigaction(number, action, former);
  if (result != 0) return result;
  if (former && is_ours(former->sa_handler)) *former = hidden_actions[number];
  if (action) stand_in(number, false);
  return 0;
}

static sighandler_t after_change(int number, sighandler_t former) {
  if (former == SIG_ERR) return former;
  if (is_ours(former)) former = hidden_actions[number].sa_handler;
  stand_in(number, false);
  return former;
}

EXPORTED sighandler_t signal(int number, sighandler_t handler) {
  return after_change(number, precedes_sanitizer() ? __interceptor_signal(number, handler)
                                                   : ssignal(number, handler));
}

// What `signal` compiles to under a strict `-std`.
EXPORTED sighandler_t __sysv_signal(int number, sighandler_t handler) {
  return after_change(number, sysv_signal(number, handler));
}
