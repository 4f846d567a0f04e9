// Open MPI and others install a handler only where they find the default, and many handlers put
// the default back and raise the signal again. So the calls that set an action are wrapped: ours
// reads as the default, and the default installs ours.
//
// The C library is called by second names, since UCX and others wrap the usual ones too.
#define _GNU_SOURCE
#include "dispositions.h"

#include <stdbool.h>
#include <unistd.h>

#include "../native/crash_lines.h"
#include "../native/signals.h"
#include "report.h"
#include "wrapping.h"

// Null unless the program is built with a sanitizer.
__attribute__((weak)) __typeof__(sigaction) __interceptor_sigaction;
__attribute__((weak)) __typeof__(signal) __interceptor_signal;

static __typeof__(sigaction) own_sigaction __attribute__((alias("sigaction"), nothrow));

static bool is_watched[NSIG];
// What ours stands in for: the default, or a sanitizer's handler.
static struct sigaction hidden_actions[NSIG];
// The program's last handler that was to serve only once.
static struct sigaction one_shot_actions[NSIG];
// The program's last handler of SIGSEGV that had not asked for the signal stack.
static sighandler_t moved_handler = SIG_ERR;

static void on_fatal_signal(int number, siginfo_t *info, void *context) {
  report_crash(info, context);
  const struct sigaction *hidden = &hidden_actions[number];
  if (hidden->sa_handler != SIG_DFL) hidden->sa_sigaction(number, info, context);
  __sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
  unblock_signal(number);
  raise(number);
  // The first process of a container is immune to its own signals.
  _exit(128 + number);
}

static void replace_action(int number, struct sigaction hidden) {
  struct sigaction ours = {.sa_sigaction = on_fatal_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK};
  sigfillset(&ours.sa_mask);
  hidden_actions[number] = hidden;
  __sigaction(number, &ours, NULL);
}

// Does the work of SA_RESETHAND, by which the kernel would put the true default back.
static void on_one_shot_signal(int number, siginfo_t *info, void *context) {
  replace_action(number, (struct sigaction){.sa_handler = SIG_DFL});
  one_shot_actions[number].sa_sigaction(number, info, context);
}

// Lets the program's handler run after a stack overflow, and lets ours follow it.
static void adapt_handler(int number, struct sigaction action) {
  if (action.sa_handler == SIG_IGN || action.sa_sigaction == on_fatal_signal) return;
  if (action.sa_flags & SA_RESETHAND) {
    one_shot_actions[number] = action;
    action.sa_sigaction = on_one_shot_signal;
    action.sa_flags = (action.sa_flags & ~SA_RESETHAND) | SA_SIGINFO;
  } else if (number == SIGSEGV) {
    moved_handler = action.sa_flags & SA_ONSTACK ? SIG_ERR : action.sa_handler;
  }
  if (number == SIGSEGV) action.sa_flags |= SA_ONSTACK;
  __sigaction(number, &action, NULL);
}

static void stand_in(int number, bool also_for_sanitizer) {
  struct sigaction present;
  if (!is_watched[number] || __sigaction(number, NULL, &present) != 0) return;
  bool is_sanitizers = also_for_sanitizer && (present.sa_flags & SA_SIGINFO);
  if (present.sa_handler == SIG_DFL || is_sanitizers) replace_action(number, present);
  else adapt_handler(number, present);
}

// The action that the program would find without this library.
static struct sigaction as_program_set(int number, struct sigaction action) {
  if (action.sa_sigaction == on_fatal_signal) return hidden_actions[number];
  if (action.sa_sigaction == on_one_shot_signal) return one_shot_actions[number];
  if (number == SIGSEGV && action.sa_handler == moved_handler) action.sa_flags &= ~SA_ONSTACK;
  return action;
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
  if (former) *former = as_program_set(number, *former);
  if (action) stand_in(number, false);
  return 0;
}

static sighandler_t after_change(int number, sighandler_t former) {
  if (former == SIG_ERR) return former;
  former = as_program_set(number, (struct sigaction){.sa_handler = former}).sa_handler;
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
