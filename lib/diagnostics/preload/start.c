// What the preloaded library does before the program's `main`.
#define _GNU_SOURCE
#include <errno.h>

#include "brake.h"
#include "dispositions.h"
#include "handover.h"
#include "report.h"

// Empties the variable, so that what this program starts or becomes does not pause again.
static void brake_once(const struct identity *identity) {
  char *order = variable(BRAKE_VARIABLE);
  if (!order || !*order) return;
  struct brake brake;
  const char *cursor = order;
  brake.messages = (int)parse_number(&cursor, 10);
  cursor++;
  brake.timeout_milliseconds = (int64_t)parse_number(&cursor, 10);
  brake.path = cursor + 1;
  *order = '\0';
  hold_at_brake(brake, identity);
}

__attribute__((constructor)) static void start(void) {
  int programs_errno = errno;
  struct identity identity;
  identify(&identity);
  const char *crash_folder = variable(CRASH_FOLDER_VARIABLE);
  if (crash_folder) {
    prepare_report(&identity, crash_folder);
    watch_fatal_signals();
  }
  brake_once(&identity);
  errno = programs_errno;
}
