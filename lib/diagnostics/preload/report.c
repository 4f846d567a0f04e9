#define _GNU_SOURCE
#include "report.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "../native/crash_file.h"
#include "../native/crash_lines.h"
#include "../native/process.h"
#include "symbols.h"

// Longer names, which C++ templates make, are cut.
enum { LONGEST_NAME = 400, TURN_MILLISECONDS = 10 };

static struct identity self;
static char crash_folder_pattern[PATH_MAX];

// These hold ids, not flags, since the child of a `vfork` shares them with its parent.
static _Atomic pid_t reporting_process, reported_process, reporting_thread;

void prepare_report(const struct identity *identity, const char *folder_pattern) {
  self = *identity;
  text_add(&TEXT_IN(crash_folder_pattern), folder_pattern);
  prepare_unwinding();
  prepare_symbols();
}

static void add_fact(struct text *text, const char *key, const char *value) {
  if (!*value) return;
  text_add(text, key);
  text_add(text, ": ");
  text_add(text, value);
  text_add(text, "\n");
}

static void add_facts(struct text *text, const char *cause) {
  static char program[PATH_MAX];
  text_add(text, cause);
  add_time(text);
  add_fact(text, "format", "1");
  add_fact(text, "label", process.label);
  add_fact(text, "host", self.host);
  add_fact(text, "rank", self.rank);
  add_fact(text, "job", self.slurm_job);
  if (readlink("/proc/self/exe", program, sizeof program - 1) > 0) {
    add_fact(text, "program", program);
  }
}

// Adds `FUNCTION at FILE:LINE in `, as far as it is known, and gives the rest of the answer.
static const char *add_symbol(struct text *text, const char *answer) {
  const char *name_end = strchr(answer, '\n');
  const char *place_end = name_end ? strchr(name_end + 1, '\n') : NULL;
  if (!place_end) return "";
  if (*answer == '?') return place_end + 1;
  size_t name_length = (size_t)(name_end - answer);
  text_add_bytes(text, answer, name_length < LONGEST_NAME ? name_length : LONGEST_NAME);
  const char *place = name_end + 1;
  const char *colon = memrchr(place, ':', (size_t)(place_end - place));
  if (colon && colon[1] >= '1' && colon[1] <= '9') {
    text_add(text, " at ");
    text_add_bytes(text, place, (size_t)(colon + 1 - place) + strspn(colon + 1, "0123456789"));
  }
  text_add(text, " in ");
  return place_end + 1;
}

static void add_frames(struct text *text, const struct native_stack *stack, const char **answers) {
  size_t number = 0;
  for (size_t depth = 0; depth < stack->depth; depth++) {
    const struct native_frame *frame = &stack->frames[depth];
    const char *answer = answers[depth] ? answers[depth] : "";
    do {
      text_add(text, "  #");
      text_add_decimal(text, number++);
      text_add(text, " ");
      answer = add_symbol(text, answer);
      add_native_place(text, frame->module, frame->offset, frame->address);
      text_add(text, "\n");
    } while (*answer && number < MOST_FRAMES);
    if (number == MOST_FRAMES) return;
  }
}

// The room is reserved first, so that a full disk leaves the former report whole.
static void overwrite(const char *path, const struct text *report) {
  int descriptor = open(path, O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  if (descriptor < 0) return;
  off_t former_length = lseek(descriptor, 0, SEEK_END);
  size_t growth = report->length - (size_t)former_length;
  bool has_grown = former_length > 0 && (size_t)former_length < report->length &&
                   write(descriptor, report->bytes + former_length, growth) == (ssize_t)growth;
  // Nothing more could be done about a failure of either.
  (void)!(has_grown ? pwrite(descriptor, report->bytes, (size_t)former_length, 0)
                    : ftruncate(descriptor, former_length));
  close(descriptor);
}

void write_report(const char *heading, const char *cause, const struct native_stack *stack) {
  static char bare_bytes[65536], named_bytes[131072], folder[PATH_MAX];
  static const char *answers[MOST_FRAMES];
  // This may be a fork of the process that was identified.
  self.pid = (uint64_t)getpid();
  add_label(&TEXT_IN(process.label), &self);
  text_add(&TEXT_IN(process.host), self.host);
  add_expanded(&TEXT_IN(folder), crash_folder_pattern, &self);
  memset(answers, 0, sizeof answers);

  // A report without names comes first, since the process may be killed while addr2line works.
  struct text bare = TEXT_IN(bare_bytes), named = TEXT_IN(named_bytes);
  text_add(&bare, heading);
  text_add(&named, bare.bytes);
  add_frames(&bare, stack, answers);
  size_t facts_start = bare.length;
  add_facts(&bare, cause);
  size_t facts_end = bare.length;
  const char *path = write_crash_file(folder, &bare);

  bool has_names = find_symbols(stack, answers);
  add_frames(&named, stack, answers);
  text_add_bytes(&named, bare.bytes + facts_start, facts_end - facts_start);
  if (path && has_names) overwrite(path, &named);
  text_add(&named, bare.bytes + facts_end);
  prony_say(named.bytes);
}

bool take_turn(void) {
  pid_t pid = getpid();
  // A sanitizer's handler follows ours, and may end in `abort`.
  if (reporting_thread == current_thread()) return false;
  while (atomic_exchange(&reporting_process, pid) == pid) poll(NULL, 0, TURN_MILLISECONDS);
  reporting_thread = current_thread();
  return *crash_folder_pattern && atomic_exchange(&reported_process, pid) != pid;
}

void end_turn(void) {
  reporting_thread = 0;
  reporting_process = 0;
}

// The byte goes through a pipe and back, since a system call fails where an access would fault.
static bool is_unwritable(uintptr_t address) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return false;
  bool has_failed = write(ends[1], (char *)address, 1) < 0 || read(ends[0], (char *)address, 1) < 0;
  close(ends[0]);
  close(ends[1]);
  return has_failed;
}

// A function may store a little below the stack pointer before it moves it.
static bool is_stack_exhausted(struct registers registers) {
  return is_unwritable(registers.stack_pointer) || is_unwritable(registers.stack_pointer - 512);
}

void report_crash(const siginfo_t *info, void *context) {
  static struct native_stack stack;
  if (!take_turn()) return;
  char heading[128], cause[128];
  struct text line = TEXT_IN(cause);
  add_heading(&TEXT_IN(heading), info->si_signo, registers_of(context));
  add_cause(&line, info);
  if (info->si_signo == SIGSEGV && is_stack_exhausted(registers_of(context))) {
    line.length--;
    text_add(&line, ", probably a stack overflow\n");
  }
  unwind(&stack, context);
  write_report(heading, cause, &stack);
}
