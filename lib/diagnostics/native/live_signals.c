// The signals that a healthy run gets: requests to stop, and requests for its stack.
#define _GNU_SOURCE
#include <errno.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include "live_reports.h"
#include "process.h"
#include "recording.h"
#include "signals.h"
#include "start_up.h"

// URG is how `prony stack` asks.
static const int LIVE_SIGNALS[] = {SIGINT, SIGTERM, SIGHUP, SIGXCPU, SIGUSR1, SIGQUIT, SIGURG};
enum { LIVE_SIGNAL_COUNT = sizeof LIVE_SIGNALS / sizeof *LIVE_SIGNALS };

#define TIMER_SIGNAL (SIGRTMAX - 2)
enum timer { PAUSE_TIMER, STOP_TIMER, WATCHDOG_TIMER, TIMER_COUNT };

enum {
  // After each stack, requests for another wait this long, so that a storm leaves time for the run.
  PAUSE_MILLISECONDS = 100,
  // `timeout` signals both the process and its group. So close together, they are one request.
  ECHO_MILLISECONDS = 100,
  // A stop is checked on at each tick, in case the program cannot answer.
  TICK_MILLISECONDS = 500,
  MOST_BLOCKED_TICKS = 3,
  MOST_UNANSWERED_TICKS = 10,
  WATCHDOG_TICK_MILLISECONDS = 50,
};

static int timers[TIMER_COUNT] = {-1, -1, -1};
static int64_t watchdog_milliseconds;
static int64_t stop_milliseconds;

// Raw system calls, because glibc kept these in librt until 2.34.
static void create_timer(enum timer timer) {
  struct sigevent event = {
      .sigev_notify = SIGEV_THREAD_ID,
      .sigev_signo = TIMER_SIGNAL,
      .sigev_value.sival_int = timer,
      ._sigev_un._tid = process.main_thread,
  };
  syscall(SYS_timer_create, CLOCK_MONOTONIC, &event, &timers[timer]);
}

static bool start_timer(enum timer timer, long milliseconds) {
  struct itimerspec time = {.it_value.tv_nsec = milliseconds * 1000000};
  return syscall(SYS_timer_settime, timers[timer], 0, &time, NULL) == 0;
}

static _Noreturn void stop_at_once(int number, const char *remark) {
  char line[512];
  struct text text = TEXT_IN(line);
  text_add(&text, process.label);
  text_add(&text, " stopped by ");
  add_signal_name(&text, number);
  text_add(&text, remark);
  prony_say(line);
  prony_raise(number);
}

static void request_stop(int number) {
  struct requests *requests = &process.requests;
  if (!requests->defers_stops) {
    remove_recording_file();
    stop_at_once(number, "\n");
  }
  int64_t now = milliseconds_on(CLOCK_MONOTONIC);
  if (requests->stop_signal == 0) {
    stop_milliseconds = now;
    requests->stop_signal = number;
    requests->attention = 1;
    start_timer(STOP_TIMER, TICK_MILLISECONDS);
  } else if ((number == SIGINT || number == SIGTERM) &&
             now - stop_milliseconds >= ECHO_MILLISECONDS) {
    stop_at_once(number, " at once, on a second signal: outputs may be cut short\n");
  }
}

// A program that is closing its outputs has all the time it needs, unless it hangs on a pipe.
static void check_on_stop(void) {
  static int ticks, blocked_ticks;
  static int64_t last_cpu_milliseconds;
  int64_t cpu_milliseconds = milliseconds_on(CLOCK_THREAD_CPUTIME_ID);
  blocked_ticks = cpu_milliseconds - last_cpu_milliseconds <= 1 ? blocked_ticks + 1 : 0;
  last_cpu_milliseconds = cpu_milliseconds;
  bool is_deaf = ++ticks >= MOST_UNANSWERED_TICKS && !process.requests.is_stopping;
  if (is_deaf || blocked_ticks >= MOST_BLOCKED_TICKS) {
    stop_at_once(process.requests.stop_signal,
                 " at once, as the run did not answer: outputs may be cut short\n");
  }
  start_timer(STOP_TIMER, TICK_MILLISECONDS);
}

// The mask in a handler's context is the one that its thread gets back on return.
static sigset_t *mask_after_return(void *context) { return &((ucontext_t *)context)->uc_sigmask; }

static void on_live_signal(int number, siginfo_t *info, void *context) {
  (void)info;
  int saved_errno = errno;
  if (current_thread() != process.main_thread) {
    sigaddset(mask_after_return(context), number);
    syscall(SYS_tgkill, getpid(), process.main_thread, number);
  } else if (number == SIGURG) {
    answer_with_stack(context);
  } else if (number == SIGUSR1 || number == SIGQUIT) {
    report_stack(number, context);
    if (start_timer(PAUSE_TIMER, PAUSE_MILLISECONDS)) sigaddset(mask_after_return(context), number);
  } else {
    request_stop(number);
  }
  errno = saved_errno;
}

static void on_timer(int number, siginfo_t *info, void *context) {
  (void)number;
  if (info->si_code != SI_TIMER) return;
  int saved_errno = errno;
  if (info->si_value.sival_int == STOP_TIMER) {
    check_on_stop();
  } else if (info->si_value.sival_int == WATCHDOG_TIMER) {
    check_for_stall(watchdog_milliseconds, context);
    start_timer(WATCHDOG_TIMER, WATCHDOG_TICK_MILLISECONDS);
  } else {
    sigdelset(mask_after_return(context), SIGUSR1);
    sigdelset(mask_after_return(context), SIGQUIT);
  }
  errno = saved_errno;
}

static bool is_installed;

void prony_handle_signals(void) {
  release_perf_stream();
  is_installed = true;
  signal(SIGXFSZ, SIG_IGN);
  handle_signal(TIMER_SIGNAL, on_timer, NULL);
  unblock_signal(TIMER_SIGNAL);
  create_timer(PAUSE_TIMER);
  create_timer(STOP_TIMER);
  for (size_t index = 0; index < LIVE_SIGNAL_COUNT; index++) {
    int number = LIVE_SIGNALS[index];
    if (number == SIGHUP && process.ignores_hang_up) signal(number, SIG_IGN);
    else handle_signal(number, on_live_signal, NULL);
    unblock_signal(number);
  }
}

void prony_start_watchdog(double seconds) {
  watchdog_milliseconds = seconds < 1e15 ? (int64_t)(1000 * seconds + 0.5) : INT64_MAX;
  create_timer(WATCHDOG_TIMER);
  start_timer(WATCHDOG_TIMER, 1);
}

// The handlers are about to be unmapped, in a process that has done its work.
__attribute__((destructor)) static void uninstall(void) {
  if (!is_installed) return;
  signal(TIMER_SIGNAL, SIG_IGN);
  signal(SIGUSR1, SIG_IGN);
  signal(SIGQUIT, SIG_IGN);
  for (size_t index = 0; index < LIVE_SIGNAL_COUNT; index++) {
    int number = LIVE_SIGNALS[index];
    if (signal(number, SIG_IGN) != SIG_IGN) signal(number, SIG_DFL);
  }
}
