/* Signals wait, blocked, until the signal library can handle them. */

#include "launcher.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

static const int STOP_SIGNALS[] = {SIGINT, SIGTERM, SIGHUP, SIGXCPU};

/* Long enough for a usual unpacking to end, so that the runtime stops in its own good order. */
static const double GRACE_SECONDS = 1;

void hold_signals(void) {
  sigset_t held;
  sigemptyset(&held);
  sigaddset(&held, SIGUSR1);
  sigaddset(&held, SIGQUIT);
  for (size_t index = 0; index < COUNT(STOP_SIGNALS); index++) {
    sigaddset(&held, STOP_SIGNALS[index]);
  }
  sigprocmask(SIG_BLOCK, &held, NULL);
  signal(SIGXFSZ, SIG_IGN);
}

void follow_parent(void) {
  const char *parent = getenv("PRONY_INTERNAL_PARENT");
  if (!parent) return;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  /* It may have died before that call. */
  if (getppid() != atoi(parent)) raise(SIGKILL);
}

static int pending_stop_signal(void) {
  sigset_t pending;
  sigpending(&pending);
  for (size_t index = 0; index < COUNT(STOP_SIGNALS); index++) {
    int number = STOP_SIGNALS[index];
    struct sigaction action;
    /* A blocked signal is queued even if it is ignored, as HUP is under nohup. */
    if (sigismember(&pending, number) && sigaction(number, NULL, &action) == 0 &&
        action.sa_handler != SIG_IGN) {
      return number;
    }
  }
  return 0;
}

bool stop_is_overdue(void) {
  static double deadline_seconds;
  if (!pending_stop_signal()) return false;
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  double now_seconds = now.tv_sec + now.tv_nsec * 1e-9;
  if (deadline_seconds == 0) deadline_seconds = now_seconds + GRACE_SECONDS;
  return now_seconds >= deadline_seconds;
}

void stop_if_overdue(void) {
  if (!stop_is_overdue()) return;
  int number = pending_stop_signal();
  struct pollfd messages = {.fd = STDERR_FILENO, .events = POLLOUT};
  if (poll(&messages, 1, 0) == 1 && messages.revents == POLLOUT) {
    fprintf(stderr, "prony: Stopped by signal %d (%s) while unpacking\n", number, strsignal(number));
  }
  sigset_t released;
  sigemptyset(&released);
  sigaddset(&released, number);
  sigprocmask(SIG_UNBLOCK, &released, NULL);
  _exit(128 + number);
}
