// A thread that has overflowed its stack can run a handler only on another, and a new thread has
// none. So the calls that start threads are wrapped.
#define _GNU_SOURCE
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/mman.h>

#include "wrapping.h"

// Only the pages in use take memory. The guard is a whole page on every processor.
enum { GUARD_BYTES = 64 * 1024, STACK_BYTES = 256 * 1024, BLOCK_BYTES = GUARD_BYTES + STACK_BYTES };

// As much as Linux keeps free below the main thread's stack.
enum { THREAD_GUARD_BYTES = 1024 * 1024 };

// The values of C11's `thrd_success` and `thrd_error`. glibc 2.27 lacks their header.
enum { THREAD_SUCCESS = 0, THREAD_ERROR = 2 };

// What the new thread is to run. It lies at the top of that thread's signal stack.
struct task {
  void *routine;
  void *argument;
};

// Null unless the program is built with a sanitizer that follows threads.
__attribute__((weak)) __typeof__(pthread_create) __interceptor_pthread_create;

static pthread_key_t block_key;

static struct task *task_in(char *block) { return (struct task *)(block + BLOCK_BYTES) - 1; }

// The program may have put a stack of its own in its place.
static void drop_signal_stack(void *block) {
  stack_t present;
  sigaltstack(NULL, &present);
  bool is_in_place = present.ss_sp == (char *)block + GUARD_BYTES;
  if (is_in_place && sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) != 0) return;
  munmap(block, BLOCK_BYTES);
}

// Gives null if the thread must do without. A sanitizer may unmap any signal stack that it finds.
static char *new_block(void *routine, void *argument) {
  // The first call comes while there is only one thread.
  static bool has_key;
  if (__interceptor_pthread_create) return NULL;
  if (!has_key) has_key = NEXT(pthread_key_create)(&block_key, drop_signal_stack) == 0;
  if (!has_key) return NULL;
  int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE;
  char *block = mmap(NULL, BLOCK_BYTES, PROT_READ | PROT_WRITE, flags, -1, 0);
  if (block == MAP_FAILED) return NULL;
  mprotect(block, GUARD_BYTES, PROT_NONE);
  *task_in(block) = (struct task){routine, argument};
  return block;
}

// Not inlined, so that its callers can end in a jump and stay out of backtraces.
__attribute__((noinline)) static struct task take_signal_stack(char *block) {
  struct task task = *task_in(block);
  NEXT(pthread_setspecific)(block_key, block);
  sigaltstack(&(stack_t){.ss_sp = block + GUARD_BYTES, .ss_size = STACK_BYTES}, NULL);
  return task;
}

static void *run_posix_thread(void *block) {
  struct task task = take_signal_stack(block);
  return ((void *(*)(void *))task.routine)(task.argument);
}

static int run_c11_thread(void *block) {
  struct task task = take_signal_stack(block);
  return ((int (*)(void *))task.routine)(task.argument);
}

// A frame with a large array would step over the usual page, and wreck another thread's stack.
// A copy shares what the original has allocated, so it must not be destroyed.
static pthread_attr_t with_wide_guard(const pthread_attr_t *original) {
  pthread_attr_t attributes;
  size_t bytes;
  if (original) attributes = *original;
  else NEXT(pthread_getattr_default_np)(&attributes);
  NEXT(pthread_attr_getguardsize)(&attributes, &bytes);
  if (bytes != 0 && bytes < THREAD_GUARD_BYTES) {
    NEXT(pthread_attr_setguardsize)(&attributes, THREAD_GUARD_BYTES);
  }
  return attributes;
}

EXPORTED int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                            void *(*routine)(void *), void *argument) {
  __typeof__(pthread_create) *create = NEXT(pthread_create);
  if (!create) return ENOSYS;
  char *block = new_block(routine, argument);
  if (block) {
    pthread_attr_t guarded = with_wide_guard(attributes);
    if (create(thread, &guarded, run_posix_thread, block) == 0) return 0;
    // Under a tight limit, there may be room only for what the program asked for.
    munmap(block, BLOCK_BYTES);
  }
  return create(thread, attributes, routine, argument);
}

EXPORTED int thrd_create(pthread_t *thread, int (*routine)(void *), void *argument) {
  __typeof__(thrd_create) *create = NEXT(thrd_create);
  if (!create) return THREAD_ERROR;
  char *block = new_block(routine, argument);
  if (block && create(thread, run_c11_thread, block) == THREAD_SUCCESS) return THREAD_SUCCESS;
  if (block) munmap(block, BLOCK_BYTES);
  return create(thread, routine, argument);
}
