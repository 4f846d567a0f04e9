#define _GNU_SOURCE
#include "brake.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "../native/process.h"

enum { REMINDER_MILLISECONDS = 10000, LOOK_MILLISECONDS = 200 };

// NFS answers `stat` from its cache, but asks the server at each `open`.
static bool exists(const char *path) {
  int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (descriptor >= 0) return close(descriptor), true;
  return errno != ENOENT && errno != ESTALE && access(path, F_OK) == 0;
}

static void say(const struct identity *identity, const char *opening, const char *subject,
                const char *ending) {
  char bytes[PATH_MAX + 512];
  struct text line = TEXT_IN(bytes);
  add_expanded(&line, *identity->rank ? "rank %r on %h:%p " : "%h:%p ", identity);
  add_expanded(&line, opening, identity);
  text_add(&line, subject);
  text_add(&line, ending);
  prony_say(bytes);
}

static void say_timed_out(const struct identity *identity, uint64_t milliseconds) {
  char bytes[32];
  struct text seconds = TEXT_IN(bytes);
  text_add_decimal(&seconds, milliseconds / 1000);
  if (milliseconds % 1000 != 0) text_add(&seconds, ".");
  for (unsigned rest = milliseconds % 1000; rest != 0; rest = rest % 100 * 10) {
    text_add_decimal(&seconds, rest / 100);
  }
  say(identity, "the brake timed out after ", bytes, " s.\n");
}

static void wait_for_release(struct brake brake, const struct identity *identity) {
  int64_t start = milliseconds_on(CLOCK_MONOTONIC), next_reminder = 0;
  do {
    int64_t waited = milliseconds_on(CLOCK_MONOTONIC) - start;
    if (waited >= next_reminder) {
      say(identity, "remove the file: \"", brake.path, "\" to continue\n");
      if (next_reminder == 0) say(identity, "attach with: gdb -p %p", "", "\n");
      next_reminder = waited + REMINDER_MILLISECONDS;
    }
    int64_t left = brake.timeout_milliseconds - waited;
    if (left <= 0) {
      say_timed_out(identity, (uint64_t)brake.timeout_milliseconds);
      break;
    }
    // The jitter keeps a thousand ranks from asking the file server at once.
    int64_t nap = LOOK_MILLISECONDS / 2 + (int64_t)(identity->pid + start) % LOOK_MILLISECONDS;
    poll(NULL, 0, (int)(nap < left ? nap : left));
  } while (exists(brake.path));
  say(identity, "continuing.", "", "\n");
}

void hold_at_brake(struct brake brake, const struct identity *identity) {
  int programs_stderr = dup(STDERR_FILENO);
  dup2(brake.messages, STDERR_FILENO);
  close(brake.messages);
  if (exists(brake.path)) {
    // Yama would let only an ancestor attach. Other users stay barred.
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY, 0, 0, 0);
    wait_for_release(brake, identity);
    prctl(PR_SET_PTRACER, 0, 0, 0, 0);
  } else {
    say(identity, "the brake file \"", brake.path, "\" is absent, so the run does not pause.\n");
  }
  dup2(programs_stderr, STDERR_FILENO);
  close(programs_stderr);
}
