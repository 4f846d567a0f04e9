// What the preloaded library does before the program's `main`.
#define _GNU_SOURCE
#include <errno.h>
#include <string.h>

#include "../native/prony.h"
#include "../sampler/sampler.h"
#include "brake.h"
#include "dispositions.h"
#include "edc_host.h"
#include "handover.h"
#include "job_starters.h"
#include "report.h"

// Empties the variable, so that what this program starts or becomes does not pause again. Until
// then, `prony ps` reads the brake file in it.
static void brake_once(const struct identity *identity) {
  char *order = variable(BRAKE_VARIABLE);
  if (!order || !*order) return;
  struct brake brake;
  const char *cursor = order;
  brake.messages = (int)parse_number(&cursor, 10);
  cursor++;
  brake.timeout_milliseconds = (int64_t)parse_number(&cursor, 10);
  brake.path = cursor + 1;
  hold_at_brake(brake, identity);
  *order = '\0';
}

// A wrapper script has started mpirun or srun. The launcher put this library last in the list.
static void stay_on_this_host(const struct identity *identity) {
  char bytes[1024];
  struct text warning = TEXT_IN(bytes);
  add_label(&warning, identity);
  text_add(&warning, " warning: ");
  add_job_starter_advice(&warning, program_invocation_short_name);
  text_add(&warning, "\n");
  prony_say(bytes);
  char *libraries = variable("LD_PRELOAD");
  char *slash = libraries ? strrchr(libraries, '/') : NULL;
  if (!slash || strcmp(slash + 1, PRELOAD_LIBRARY_NAME) != 0) return;
  char *separator = strrchr(libraries, ':');
  *(separator ? separator : libraries) = '\0';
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
  if (starts_jobs(program_invocation_short_name)) stay_on_this_host(&identity);
  start_sampler(&identity, crash_folder);
  // Before the brake, so that gdb finds the scheduler's functions.
  bool holds_edc = load_edc();
  brake_once(&identity);
  if (holds_edc) serve_edc();
  errno = programs_errno;
}
