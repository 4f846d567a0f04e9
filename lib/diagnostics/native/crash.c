// The report of a fatal signal. `../crash_report.ts` writes the same format for an internal error.
#define _GNU_SOURCE
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <unistd.h>

#include "backtrace.h"
#include "crash_file.h"
#include "crash_lines.h"
#include "process.h"
#include "signals.h"

static struct sigaction former_actions[FATAL_SIGNAL_COUNT];
static bool is_installed;
static char crash_folder[PATH_MAX];
// Given up in a crash, so that the report has one even if the run has used all the others.
static int spare_descriptor = -1;

static void on_fatal_signal(int number, siginfo_t *info, void *context) {
  static atomic_flag has_crashed = ATOMIC_FLAG_INIT;
  static struct backtrace room;
  static char report_bytes[65536];
  // The first thread to crash reports, and then ends the process.
  if (atomic_flag_test_and_set(&has_crashed)) {
    for (;;) pause();
  }
  close(spare_descriptor);
  struct registers registers = registers_of(context);
  struct text report = TEXT_IN(report_bytes);
  add_heading(&report, number, registers);
  add_backtrace(&report, "", &room, registers);
  add_cause(&report, info);
  add_time(&report);
  text_add(&report, process.facts);
  // The file comes first, since nobody may be reading stderr.
  write_crash_file(crash_folder, &report);
  prony_say(report.bytes);
  prony_raise(number);
}

static void install(void) {
  if (is_installed) return;
  is_installed = true;
  spare_descriptor = open("/", O_PATH | O_CLOEXEC);
  for (size_t index = 0; index < FATAL_SIGNAL_COUNT; index++) {
    handle_signal(FATAL_SIGNALS[index], on_fatal_signal, &former_actions[index]);
  }
}

__attribute__((destructor)) static void uninstall(void) {
  if (!is_installed) return;
  is_installed = false;
  for (size_t index = 0; index < FATAL_SIGNAL_COUNT; index++) {
    sigaction(FATAL_SIGNALS[index], &former_actions[index], NULL);
  }
  close(spare_descriptor);
}

void prony_set_crash_folder(const char *folder) {
  if (folder) {
    text_add(&TEXT_IN(crash_folder), folder);
    install();
  } else {
    uninstall();
  }
}
