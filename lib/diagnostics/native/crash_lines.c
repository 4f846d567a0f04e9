#define _GNU_SOURCE
#include "crash_lines.h"

#include <unistd.h>

#include "process.h"
#include "signals.h"

const int FATAL_SIGNALS[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};

void add_heading(struct text *report, int number, struct registers registers) {
  text_add(report, "prony:");
  text_add_decimal(report, (uint64_t)getpid());
  text_add(report, " terminated with signal ");
  text_add_decimal(report, (uint64_t)number);
  text_add(report, " at PC=");
  text_add_hexadecimal(report, registers.program_counter);
  text_add(report, " SP=");
  text_add_hexadecimal(report, registers.stack_pointer);
  text_add(report, ". Backtrace:\n");
}

void add_cause(struct text *report, const siginfo_t *info) {
  text_add(report, "cause: ");
  add_signal_name(report, info->si_signo);
  if (info->si_code <= 0 && info->si_pid != getpid()) {
    text_add(report, ", sent by process ");
    text_add_decimal(report, (uint64_t)info->si_pid);
  } else if (info->si_code > 0 && info->si_code != SI_KERNEL) {
    text_add(report, ", at address ");
    text_add_hexadecimal(report, (uintptr_t)info->si_addr);
  }
  text_add(report, "\n");
}

void add_time(struct text *report) {
  uint64_t milliseconds = (uint64_t)milliseconds_on(CLOCK_REALTIME);
  text_add(report, "time: ");
  text_add_decimal(report, milliseconds / 1000);
  text_add(report, ".");
  for (unsigned unit = 100; unit > 0; unit /= 10) {
    text_add_decimal(report, milliseconds / unit % 10);
  }
  text_add(report, "\n");
}

void add_native_place(struct text *text, const char *module, uintptr_t offset, uintptr_t address) {
  if (module && *module) {
    text_add(text, module);
    text_add(text, "(+");
    text_add_hexadecimal(text, offset);
    text_add(text, ")");
  }
  text_add(text, "[");
  text_add_hexadecimal(text, address);
  text_add(text, "]");
}
