// An MPI that gives up raises no signal: it has the launcher kill every rank, itself included.
// So the report is written in the last calls that it makes before that.
#define _GNU_SOURCE
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>
#include <unistd.h>

#include "report.h"
#include "wrapping.h"

// Of the frames inside MPI, only the call that the program made is kept.
static void unwind_from(struct native_stack *stack, void *caller) {
  static ucontext_t context;
#if defined(__x86_64__)
  context.uc_mcontext.gregs[REG_RIP] = (greg_t)caller;
#else
  context.uc_mcontext.pc = (uintptr_t)caller;
#endif
  unwind(stack, &context);
  struct native_frame *top = stack->frames;
  while (stack->depth > 1 && is_mpi_library(top[0].module) && is_mpi_library(top[1].module)) {
    top++, stack->depth--;
  }
  memmove(stack->frames, top, stack->depth * sizeof *top);
  // A top frame is read as the very instruction, not as the one after a call.
  stack->frames[0].address--, stack->frames[0].offset--;
}

// `fate` ends the heading, and `detail` follows it in the cause. `caller` is a return address.
static void report_abort(const char *fate, const char *detail, void *caller) {
  static struct native_stack stack;
  // The report is written as in a handler, where no other signal comes between.
  sigset_t all, former;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, &former);
  if (take_turn()) {
    char heading[128], cause[128];
    snprintf(heading, sizeof heading, "prony:%d terminated with %s. Backtrace:\n", getpid(), fate);
    snprintf(cause, sizeof cause, "cause: %s%s\n", fate, detail);
    unwind_from(&stack, caller);
    write_report(heading, cause, &stack);
  }
  end_turn();
  sigprocmask(SIG_SETMASK, &former, NULL);
}

// Open MPI's communicator is a pointer and MPICH's an int. One register carries either.
typedef int abort_function(uintptr_t communicator, int code);

static int abort_job(abort_function *next, uintptr_t communicator, int code, void *caller) {
  char detail[64];
  snprintf(detail, sizeof detail, " with error code %d", code);
  report_abort("MPI_Abort", detail, caller);
  if (!next) abort();
  return next(communicator, code);
}

EXPORTED int MPI_Abort(uintptr_t communicator, int code) {
  return abort_job(NEXT(MPI_Abort), communicator, code, __builtin_return_address(0));
}

// The Fortran bindings call this one.
EXPORTED int PMPI_Abort(uintptr_t communicator, int code) {
  return abort_job(NEXT(PMPI_Abort), communicator, code, __builtin_return_address(0));
}

static void report_if_mpi_calls(void *caller) {
  if (is_mpi_library(library_at(caller))) report_abort("a fatal MPI error", "", caller);
}

// Open MPI calls this in another of its libraries, where no way of linking can bypass a wrapper.
EXPORTED void opal_delay_abort(void) {
  report_if_mpi_calls(__builtin_return_address(0));
  if (NEXT(opal_delay_abort)) NEXT(opal_delay_abort)();
}

// MPICH exports nothing on its way out, but it prints `Abort(CODE) on node RANK ...: ERROR`.
EXPORTED int fputs(const char *text, FILE *stream) {
  int result = NEXT(fputs)(text, stream);
  if (stream == stderr && strncmp(text, "Abort(", strlen("Abort(")) == 0) {
    report_if_mpi_calls(__builtin_return_address(0));
  }
  return result;
}

// Before MPI_Init and after MPI_Finalize, MPICH just exits.
EXPORTED void exit(int status) {
  if (status != 0) report_if_mpi_calls(__builtin_return_address(0));
  NEXT(exit)(status);
  __builtin_unreachable();
}
