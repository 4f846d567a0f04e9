#define _GNU_SOURCE
#include "unwind.h"

#include <elf.h>
#include <execinfo.h>
#include <setjmp.h>
#include <string.h>
#include <ucontext.h>

#include "../native/process.h"
#include "../native/signals.h"
#include "dispositions.h"

// Room for the handler's own frames, which come first.
enum { MOST_ADDRESSES = MOST_FRAMES + 16 };

static struct memory_map memory;
static void *addresses[MOST_ADDRESSES];
static sigjmp_buf escape;
static pid_t unwinding_thread;

void prepare_unwinding(void) { backtrace(addresses, 1); }

static void give_up(int number) {
  (void)number;
  if (current_thread() == unwinding_thread) siglongjmp(escape, 1);
}

// A smashed stack makes the unwinder fault. The addresses found until then are kept.
static void collect_addresses(void) {
  struct sigaction guard = {.sa_handler = give_up, .sa_flags = SA_ONSTACK}, segv, bus;
  // The child of a `vfork` may have left its own.
  memset(addresses, 0, sizeof addresses);
  unwinding_thread = current_thread();
  __sigaction(SIGSEGV, &guard, &segv);
  __sigaction(SIGBUS, &guard, &bus);
  sigset_t held;
  sigprocmask(SIG_BLOCK, NULL, &held);
  if (sigsetjmp(escape, false) == 0) {
    unblock_signal(SIGSEGV);
    unblock_signal(SIGBUS);
    backtrace(addresses, MOST_ADDRESSES);
  }
  sigprocmask(SIG_SETMASK, &held, NULL);
  __sigaction(SIGSEGV, &segv, NULL);
  __sigaction(SIGBUS, &bus, NULL);
}

static void add_frame(struct native_stack *stack, uintptr_t address) {
  struct native_frame frame = {.address = address};
  const struct code_region *region = code_region_at(&memory, address);
  if (region && region->module[0] == '/') {
    bool has_fixed_addresses = ((const Elf64_Ehdr *)region->module_start)->e_type == ET_EXEC;
    frame.module = region->module;
    frame.offset = has_fixed_addresses ? address : address - region->module_start;
  }
  if (stack->depth < MOST_FRAMES) stack->frames[stack->depth++] = frame;
}

// After a call through a wild pointer no table applies, but the return address is still at hand.
static void step_out_of_wild_call(struct native_stack *stack, ucontext_t *context) {
  struct registers registers = registers_of(context);
  if (code_region_at(&memory, registers.program_counter)) return;
#if defined(__x86_64__)
  if (!stack_at(&memory, registers.stack_pointer)) return;
  uintptr_t caller = *(const uintptr_t *)registers.stack_pointer;
  if (!code_region_at(&memory, caller)) return;
  context->uc_mcontext.gregs[REG_RIP] = (greg_t)caller - 1;
  context->uc_mcontext.gregs[REG_RSP] += sizeof caller;
#else
  uintptr_t caller = context->uc_mcontext.regs[30];
  if (!code_region_at(&memory, caller)) return;
  context->uc_mcontext.pc = caller - 1;
#endif
  add_frame(stack, caller);
}

void unwind(struct native_stack *stack, void *context) {
  static struct line_reader reader;
  static mcontext_t untouched;
  stack->depth = 0;
  untouched = ((ucontext_t *)context)->uc_mcontext;
  read_memory_map(&memory, &reader, registers_of(context).stack_pointer);
  add_frame(stack, registers_of(context).program_counter);
  step_out_of_wild_call(stack, context);
  uintptr_t interrupted = registers_of(context).program_counter;
  collect_addresses();
  ((ucontext_t *)context)->uc_mcontext = untouched;

  size_t index = 0;
  while (index < MOST_ADDRESSES && (uintptr_t)addresses[index] != interrupted) index++;
  while (++index < MOST_ADDRESSES && addresses[index]) {
    add_frame(stack, (uintptr_t)addresses[index]);
  }
}
