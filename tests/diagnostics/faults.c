// Preloaded into prony, this turns the lock on an output file into a real fault, named by FAULT.
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static int *volatile nowhere = (int *)8;
static volatile int zero;

static void *write_nowhere(void *unused) {
  *nowhere = 1;
  return unused;
}

static int recurse(int depth) {
  volatile char ballast[256] = {(char)depth};
  return zero ? 0 : recurse(depth + 1) + ballast[0];
}

static int read_past_the_end_of_a_file(void) {
  return *(volatile char *)mmap(NULL, 1, PROT_READ, MAP_SHARED, memfd_create("empty", 0), 0);
}

static void fault_on_another_thread(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, write_nowhere, NULL);
  pthread_join(thread, NULL);
}

static void fault_with_a_wild_frame_pointer(void) {
  __asm__ volatile("mov $0xdead0000, %rbp; movl $1, 8");
}

static void fault_with_no_descriptor_left(void) {
  while (dup(STDIN_FILENO) >= 0) continue;
  write_nowhere(NULL);
}

int flock(int descriptor, int operation) {
  // The launcher may lock its cache, and is linked dynamically on some systems.
  if (!getenv("PRONY_INTERNAL_LIBRARY")) return 0;
  const char *fault = getenv("FAULT");
  if (strcmp(fault, "write") == 0) write_nowhere(NULL);
  if (strcmp(fault, "overflow") == 0) return recurse(0);
  if (strcmp(fault, "truncated") == 0) return read_past_the_end_of_a_file();
  if (strcmp(fault, "division") == 0) return (descriptor + operation) / zero;
  if (strcmp(fault, "instruction") == 0) __builtin_trap();
  if (strcmp(fault, "abort") == 0) abort();
  if (strcmp(fault, "thread") == 0) fault_on_another_thread();
  if (strcmp(fault, "wild") == 0) fault_with_a_wild_frame_pointer();
  if (strcmp(fault, "descriptors") == 0) fault_with_no_descriptor_left();
  return 0;
}
