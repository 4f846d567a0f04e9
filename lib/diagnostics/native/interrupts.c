// For a debugger, to which INT means "stop the other process".
#define _GNU_SOURCE
#include "prony.h"
#include "signals.h"

static _Atomic int32_t interrupt_count;

static void on_interrupt(int number, siginfo_t *info, void *context) {
  (void)number, (void)info, (void)context;
  interrupt_count++;
}

int32_t prony_take_interrupts(void) {
  handle_signal(SIGINT, on_interrupt, NULL);
  return __atomic_exchange_n(&interrupt_count, 0, __ATOMIC_SEQ_CST);
}
