#define _GNU_SOURCE
#include "process.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "text.h"

struct process process = {.line_table = -1};

pid_t current_thread(void) { return (pid_t)syscall(SYS_gettid); }

int64_t milliseconds_on(clockid_t clock) {
  struct timespec now = {0};
  clock_gettime(clock, &now);
  return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

struct requests *prony_prepare(const char *label, const char *host, const char *facts,
                               const char *line_table) {
  text_add(&TEXT_IN(process.label), label);
  text_add(&TEXT_IN(process.host), host);
  text_add(&TEXT_IN(process.facts), facts);
  process.line_table = line_table ? open(line_table, O_RDONLY | O_CLOEXEC) : -1;
  process.main_thread = current_thread();
  // Noted now, since Deno is about to replace it.
  struct sigaction hang_up;
  process.ignores_hang_up = sigaction(SIGHUP, NULL, &hang_up) == 0 && hang_up.sa_handler == SIG_IGN;
  return &process.requests;
}
