// The report of a fatal signal or a panic. `../crash_report.ts` writes that of an internal error.
#define _GNU_SOURCE
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>
#include <unistd.h>

#include "backtrace.h"
#include "crash_file.h"
#include "crash_lines.h"
#include "process.h"
#include "recording.h"
#include "signals.h"

enum { INTERNAL_ERROR_STATUS = 70 };

static struct sigaction former_actions[FATAL_SIGNAL_COUNT];
static bool is_installed;
static char crash_folder[PATH_MAX];
// Given up in a crash, so that the report has one even if the run has used all the others.
static int spare_descriptor = -1;

// The launcher's words for the ulimit on memory, if there is one.
static const char *memory_limit;

static struct backtrace room;

// The first thread to crash reports, and then ends the process.
static struct text begin_report(void) {
  static atomic_flag has_crashed = ATOMIC_FLAG_INIT;
  static char report_bytes[512 * 1024];
  if (atomic_flag_test_and_set(&has_crashed)) {
    for (;;) pause();
  }
  close(spare_descriptor);
  return TEXT_IN(report_bytes);
}

static void add_memory(struct text *report) {
  uint64_t resident_kibibytes = 0, peak_kibibytes = 0;
  int descriptor = open("/proc/self/status", O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return;
  start_reading(&room.reader, descriptor, 0);
  for (const char *line; (line = read_line(&room.reader));) {
    const char *digits = line + strcspn(line, "0123456789");
    if (strncmp(line, "VmRSS:", 6) == 0) resident_kibibytes = parse_number(&digits, 10);
    if (strncmp(line, "VmHWM:", 6) == 0) peak_kibibytes = parse_number(&digits, 10);
  }
  close(descriptor);
  text_add(report, "memory: ");
  text_add_decimal(report, resident_kibibytes / 1024);
  text_add(report, " MiB resident, ");
  text_add_decimal(report, peak_kibibytes / 1024);
  text_add(report, " MiB at the peak\n");
}

static void end_report(struct text *report) {
  add_time(report);
  text_add(report, process.facts);
  add_memory(report);
  add_simulation_lines(report);
  // The file comes first, since nobody may be reading stderr. With it, the recording would count
  // as a second death.
  if (write_crash_file(crash_folder, report)) remove_recording_file();
  prony_say(report->bytes);
}

// V8 traps when it can get no more memory, and its own words on that name no limit.
static void blame_memory_limit(void) {
  char bytes[sizeof process.label + 256];
  struct text line = TEXT_IN(bytes);
  text_add(&line, process.label);
  text_add(&line, " memory seems to have run out: ");
  text_add(&line, memory_limit);
  text_add(&line, ". Raise that limit, or run on a compute node\n");
  prony_say(bytes);
}

static void on_fatal_signal(int number, siginfo_t *info, void *context) {
  struct text report = begin_report();
  struct registers registers = registers_of(context);
  add_heading(&report, number, registers);
  add_backtrace(&report, "", &room, registers);
  add_cause(&report, info);
  end_report(&report);
  if (number == SIGTRAP && info->si_code > 0 && memory_limit) blame_memory_limit();
  prony_raise(number);
}

// A Rust panic or a failed check of V8 raises no signal: the runtime just exits with status 1.
static void on_exit_call(void) {
  if (!is_installed || process.requests.expects_exit) return;
  struct text report = begin_report();
  ucontext_t context;
  getcontext(&context);
  text_add(&report, "prony:");
  text_add_decimal(&report, (uint64_t)getpid());
  text_add(&report, " terminated with an internal error. Backtrace:\n");
  add_backtrace(&report, "", &room, registers_of(&context));
  text_add(&report, "cause: the runtime exited, as it does on a Rust panic or a failed check of "
                    "V8; its own message is on stderr\n");
  end_report(&report);
  _exit(INTERNAL_ERROR_STATUS);
}

static void install(void) {
  if (is_installed) return;
  is_installed = true;
  memory_limit = getenv("PRONY_INTERNAL_MEMORY_LIMIT");
  atexit(on_exit_call);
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
