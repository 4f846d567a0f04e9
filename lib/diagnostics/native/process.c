#define _GNU_SOURCE
#include "process.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "text.h"

struct process process = {.perf_map = -1, .line_table = -1};

pid_t current_thread(void) { return (pid_t)syscall(SYS_gettid); }

int64_t milliseconds_on(clockid_t clock) {
  struct timespec now = {0};
  clock_gettime(clock, &now);
  return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static int open_for_later(const char *path) { return path ? open(path, O_RDONLY | O_CLOEXEC) : -1; }

static void discard_writes_to(int descriptor) {
  int null_device = open("/dev/null", O_WRONLY | O_CLOEXEC);
  if (null_device < 0) return;
  dup3(null_device, descriptor, O_CLOEXEC);
  close(null_device);
}

struct requests *prony_prepare(const char *label, const char *host, const char *facts,
                               const char *perf_map, const char *line_table, int log_descriptor) {
  text_add(&TEXT_IN(process.label), label);
  text_add(&TEXT_IN(process.host), host);
  text_add(&TEXT_IN(process.facts), facts);
  process.perf_map = open_for_later(perf_map);
  process.line_table = open_for_later(line_table);
  process.main_thread = current_thread();
  if (log_descriptor >= 0) discard_writes_to(log_descriptor);
  // Noted now, since Deno is about to replace it.
  struct sigaction hang_up;
  process.ignores_hang_up = sigaction(SIGHUP, NULL, &hang_up) == 0 && hang_up.sa_handler == SIG_IGN;
  return &process.requests;
}
