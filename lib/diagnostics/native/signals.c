#define _GNU_SOURCE
#include "signals.h"

#include <unistd.h>

#include "prony.h"

// `../signals.ts` has the same words for the signals that stop a run.
static const char *const NAMES[NSIG] = {
    [SIGHUP] = "SIGHUP (terminal closed)",
    [SIGINT] = "SIGINT (interrupted)",
    [SIGTERM] = "SIGTERM (asked to end)",
    [SIGXCPU] = "SIGXCPU (CPU time limit reached)",
    [SIGQUIT] = "SIGQUIT",
    [SIGUSR1] = "SIGUSR1",
    [SIGSEGV] = "SIGSEGV (invalid memory access)",
    [SIGBUS] = "SIGBUS (bus error)",
    [SIGILL] = "SIGILL (illegal instruction)",
    [SIGFPE] = "SIGFPE (arithmetic error)",
    [SIGABRT] = "SIGABRT (aborted)",
    [SIGTRAP] = "SIGTRAP (trap, as when the heap is exhausted)",
};

void add_signal_name(struct text *text, int number) { text_add(text, NAMES[number]); }

void handle_signal(int number, void (*handler)(int, siginfo_t *, void *),
                   struct sigaction *former) {
  struct sigaction action = {
      .sa_sigaction = handler,
      .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART,
  };
  sigfillset(&action.sa_mask);
  sigaction(number, &action, former);
}

void unblock_signal(int number) {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, number);
  sigprocmask(SIG_UNBLOCK, &set, NULL);
}

void prony_raise(int number) {
  signal(number, SIG_DFL);
  unblock_signal(number);
  raise(number);
  // The first process of a container is immune to its own signals.
  _exit(128 + number);
}

// The runtime's own signal stack is 8 KB, and the ordinary stack may be the very fault.
static char signal_stack[256 * 1024];

__attribute__((constructor)) static void use_signal_stack(void) {
  sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, NULL);
}

__attribute__((destructor)) static void leave_signal_stack(void) {
  sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
}
