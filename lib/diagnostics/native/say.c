// Writes on stderr without ever hanging on it.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "process.h"

enum { PATIENCE_MILLISECONDS = 500 };

// Once a wait has been in vain there are no more, until the reader is back.
static _Atomic bool is_clogged;

static bool has_room(int64_t deadline) {
  struct pollfd output = {.fd = STDERR_FILENO, .events = POLLOUT};
  for (;;) {
    int64_t wait = is_clogged ? 0 : deadline - milliseconds_on(CLOCK_MONOTONIC);
    int ready = poll(&output, 1, wait > 0 ? (int)wait : 0);
    if (ready < 0 && errno == EINTR) continue;
    is_clogged = ready == 0;
    return ready > 0 && output.revents == POLLOUT;
  }
}

// Another process may take the room that `poll` saw. O_NONBLOCK on stderr itself would be shared
// with them all, so a pipe is opened anew.
static int open_without_blocking(void) {
  bool is_pipe = fcntl(STDERR_FILENO, F_GETPIPE_SZ) > 0;
  int descriptor = is_pipe ? open("/proc/self/fd/2", O_WRONLY | O_NONBLOCK | O_CLOEXEC) : -1;
  return descriptor >= 0 ? descriptor : STDERR_FILENO;
}

// A write of up to PIPE_BUF is atomic, so whole lines of that size never mix with others' lines.
static size_t next_piece(const char *text) {
  size_t length = strnlen(text, PIPE_BUF);
  const char *newline = text[length] ? memrchr(text, '\n', length) : NULL;
  return newline ? (size_t)(newline - text) + 1 : length;
}

void prony_say(const char *text) {
  int64_t deadline = milliseconds_on(CLOCK_MONOTONIC) + PATIENCE_MILLISECONDS;
  int descriptor = open_without_blocking();
  while (*text && has_room(deadline)) {
    ssize_t count = write(descriptor, text, next_piece(text));
    if (count > 0) text += count;
    else if (errno != EAGAIN && errno != EINTR) break;
    else if (milliseconds_on(CLOCK_MONOTONIC) > deadline) break;
  }
  if (descriptor != STDERR_FILENO) close(descriptor);
}
