/* A program that goes wrong in the way that its argument names. */
#define _GNU_SOURCE
#include <execinfo.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <threads.h>
#include <unistd.h>

#define APART __attribute__((noinline))

int has_started, shared;

APART void write_through(volatile int *pointer) {
  *pointer = 1; /* the wild write */
}

APART void give_up(void) { abort(); }

APART int recurse(volatile int *depth) {
  volatile int deeper = *depth + 1;
  return deeper < 0 ? 0 : recurse(&deeper) + 1;
}

APART void call_through(void (*volatile function)(void)) { function(); }

APART void smash_stack(void) {
  char *volatile frame = __builtin_frame_address(0);
  memset(frame, 0x41, 256);
  write_through(NULL);
}

APART void *count_unlocked(void *unused) {
  shared++;
  return unused;
}

APART void race(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, count_unlocked, NULL);
  /* ThreadSanitizer can miss accesses that come at the same instant. */
  usleep(50000);
  count_unlocked(NULL);
  pthread_join(thread, NULL);
}

static void *recurse_on_thread(void *unused) { return recurse(&shared) ? unused : NULL; }

static int recurse_on_c11_thread(void *unused) { return recurse_on_thread(unused) != NULL; }

static void *leave(void *how) {
  if (how) pthread_exit(how);
  return NULL;
}

static void run_thread(void *(*routine)(void *), void *argument) {
  pthread_t thread;
  void *result;
  pthread_create(&thread, NULL, routine, argument);
  pthread_join(thread, &result);
  if (result != argument) abort();
}

static void print_mapping_count(void) {
  FILE *maps = fopen("/proc/self/maps", "r");
  int count = 0;
  for (int byte; (byte = getc(maps)) != EOF;) count += byte == '\n';
  fclose(maps);
  printf("%d\n", count);
}

static void run_many_threads(void) {
  for (int round = 0; round < 200; round++) {
    run_thread(leave, round % 2 ? &shared : NULL);
    if (round % 100 == 99) print_mapping_count();
  }
}

static void raise_as_it_is(int number) { raise(number); }

/* Says whether the action reads back as it was set. */
static int keeps_action(int flags) {
  struct sigaction found;
  sigaction(SIGSEGV, &(struct sigaction){.sa_handler = raise_as_it_is, .sa_flags = flags}, NULL);
  sigaction(SIGSEGV, NULL, &found);
  int compared = SA_ONSTACK | SA_RESETHAND | SA_SIGINFO;
  return found.sa_handler == raise_as_it_is && (found.sa_flags & compared) == flags;
}

static void exit_42(int number) { _exit(number == SIGSEGV ? 42 : 1); }

static void raise_again(int number) {
  signal(number, SIG_DFL);
  raise(number);
}

static void print_frames(int number) {
  void *frames[32];
  backtrace_symbols_fd(frames, backtrace(frames, 32), STDOUT_FILENO);
  _exit(number);
}

/* As Open MPI does, it leaves another's handler alone. */
static void crash_with_handler(void (*handler)(int)) {
  struct sigaction present;
  sigaction(SIGSEGV, NULL, &present);
  if (present.sa_handler == SIG_DFL) {
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = handler}, NULL);
  }
  write_through(NULL);
}

int main(int count, char **words) {
  has_started = 1;
  fputs("started\n", stderr);
  const char *way = count > 1 ? words[1] : "";
  if (!strcmp(way, "fork") && fork() == 0) write_through(NULL);
  if (!strcmp(way, "fork")) wait(NULL);
  if (!strcmp(way, "elsewhere") && chdir("/") == 0) write_through(NULL);
  if (!strcmp(way, "segv")) write_through(NULL);
  if (!strcmp(way, "abort")) give_up();
  if (!strcmp(way, "overflow")) write_through((int *)malloc(sizeof(int)) + 1);
  if (!strcmp(way, "recurse")) recurse(&shared);
  if (!strcmp(way, "wild-call")) call_through(NULL);
  if (!strcmp(way, "smash")) smash_stack();
  if (!strcmp(way, "race")) race();
  if (!strcmp(way, "handled")) crash_with_handler(exit_42);
  if (!strcmp(way, "raised-again")) crash_with_handler(raise_again);
  if (!strcmp(way, "frames")) crash_with_handler(print_frames);
  if (!strcmp(way, "one-shot") && keeps_action(0) && keeps_action(SA_ONSTACK) &&
      keeps_action(SA_RESETHAND)) {
    recurse(&shared);
  }
  if (!strcmp(way, "thread")) run_thread(recurse_on_thread, NULL);
  if (!strcmp(way, "many-threads")) run_many_threads();
  thrd_t thread;
  if (!strcmp(way, "c11-thread") && !thrd_create(&thread, recurse_on_c11_thread, NULL)) pause();
  if (!strcmp(way, "vfork") && vfork() == 0) give_up();
  if (!strcmp(way, "vfork")) write_through(NULL);
  if (!strcmp(way, "no-stdout") && close(0) + close(1) == 0) write_through(NULL);
  return 7;
}
