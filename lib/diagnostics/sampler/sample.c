// A signal cuts short a thread's `sleep`, `poll` or `write`, whatever its flags. So a thread that
// is in the kernel gets none: /proc tells where it stands. A thread that computes gets one from a
// timer on its own CPU clock, which the kernel fires as the thread returns to its own code.
#define _GNU_SOURCE
#include "sample.h"

#include <errno.h>
#include <linux/futex.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../native/descriptors.h"
#include "../native/process.h"
#include "../native/text.h"

enum { PATIENCE_MILLISECONDS = 2000, LOOKS_BEFORE_TIMER = 8, NAP_NANOSECONDS = 200000 };
enum { TIMER_MILLISECONDS = 250, TURNS_OF_A_YIELDER = 4 };

// The C library keeps this signal for `setuid` in threads. It lets no program block, catch or wait
// for it, and its own handler ignores one that `tgkill` did not send.
enum { PRIVATE_SIGNAL = 33 };

// The action as the kernel has it, since `sigaction` refuses the private signal.
struct kernel_action {
  void (*handler)(int, siginfo_t *, void *);
  unsigned long flags;
  void (*restorer)(void);
  uint64_t mask;
};

// Or else the thread that is wanted.
enum { NOBODY = 0, ARRIVING = -1, HELD = -2 };

static _Atomic int meeting;
static struct machine held_machine;
static struct kernel_action library_action;

const char *read_thread_file(pid_t thread, const char *name) {
  static char bytes[8192];
  struct text path = TEXT_IN(bytes);
  text_add(&path, "/proc/self/task/");
  text_add_decimal(&path, (uint64_t)thread);
  text_add(&path, "/");
  text_add(&path, name);
  int file = open_directly(bytes, O_RDONLY);
  ssize_t length = read_directly(file, bytes, sizeof bytes - 1, 0);
  close_directly(file);
  bytes[length > 0 ? length - 1 : 0] = '\0';
  return bytes;
}

bool has_ended(pid_t thread) {
  const char *name_end = strrchr(read_thread_file(thread, "stat"), ')');
  return !name_end || name_end[2] == 'Z' || name_end[2] == 'X';
}

static void nap_while(int state) {
  syscall(SYS_futex, &meeting, FUTEX_WAIT_PRIVATE, state, &(struct timespec){0, NAP_NANOSECONDS});
}

// The thread only lends its registers and stands still, since its stack may have little room.
static void on_private_signal(int number, siginfo_t *info, void *context) {
  if (info->si_code != SI_TIMER) return library_action.handler(number, info, context);
  int programs_errno = errno, self = current_thread();
  if (atomic_compare_exchange_strong(&meeting, &self, ARRIVING)) {
    read_machine(&held_machine, context);
    meeting = HELD;
    while (meeting == HELD) nap_while(HELD);
  }
  errno = programs_errno;
}

// Ours stays in front of the C library's handler. Says whether it is there.
static bool handle_private_signal(void) {
  struct kernel_action action;
  if (syscall(SYS_rt_sigaction, PRIVATE_SIGNAL, NULL, &action, sizeof action.mask) != 0)
    return false;
  if (action.handler == on_private_signal) return true;
  if (!(action.flags & SA_SIGINFO)) return false;
  library_action = action;
  action.handler = on_private_signal;
  action.mask = UINT64_MAX;
  return syscall(SYS_rt_sigaction, PRIVATE_SIGNAL, &action, NULL, sizeof action.mask) == 0;
}

// Gives the timer, or -1.
static int start_cpu_timer(pid_t thread) {
  clockid_t cpu_clock = (clockid_t)(~(unsigned)thread << 3 | 6); // As `pthread_getcpuclockid` does.
  struct sigevent event = {.sigev_signo = PRIVATE_SIGNAL, .sigev_notify = SIGEV_THREAD_ID};
  event._sigev_un._tid = thread;
  int timer;
  if (!handle_private_signal() || syscall(SYS_timer_create, cpu_clock, &event, &timer) != 0)
    return -1;
  // A timer that is due already would fire from here, into whatever the thread is doing.
  syscall(SYS_timer_settime, timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1000}, NULL);
  return timer;
}

// The file reads `running`, or ends in the stack pointer and the program counter.
static bool read_sleeper(pid_t thread, struct machine *machine) {
  const char *line = read_thread_file(thread, "syscall"), *last = strrchr(line, ' ');
  const char *cursor = last ? memrchr(line, ' ', (size_t)(last - line)) : NULL;
  if (!cursor) return false;
  *machine = (struct machine){0};
  cursor++, last++;
  machine->registers[STACK_POINTER] = parse_number(&cursor, 16);
  machine->program_counter = parse_number(&last, 16);
  return machine->program_counter != 0;
}

// The thread may wake while its stack is read, so two readings must agree.
static bool sample_sleeper(pid_t thread, struct thread_stack *stack, const struct memory_map *map) {
  static struct thread_stack again;
  struct machine before, after;
  if (!read_sleeper(thread, &before)) return false;
  walk_thread(stack, before, map);
  walk_thread(&again, before, map);
  bool agrees = read_sleeper(thread, &after) && memcmp(&before, &after, sizeof after) == 0 &&
                again.depth == stack->depth;
  for (size_t depth = 0; agrees && depth < again.depth; depth++) {
    agrees = again.sites[depth].offset == stack->sites[depth].offset;
  }
  return agrees;
}

bool send_private_signal(pid_t thread) {
  siginfo_t info = {.si_code = SI_TIMER};
  return syscall(SYS_rt_tgsigqueueinfo, getpid(), thread, PRIVATE_SIGNAL, &info) == 0;
}

struct switches {
  uint64_t to_sleep;
  uint64_t to_others;
};

static uint64_t number_after(const char *key, const char *text) {
  const char *cursor = strstr(text, key);
  return cursor ? cursor += strlen(key), parse_number(&cursor, 10) : 0;
}

static struct switches count_switches(pid_t thread) {
  const char *status = read_thread_file(thread, "status");
  return (struct switches){number_after("\nvoluntary_ctxt_switches:\t", status),
                           number_after("\nnonvoluntary_ctxt_switches:\t", status)};
}

// The kernel looks at timers only at its ticks, which never meet a rank that yields a busy
// processor at once. Such a thread has had several turns and no sleep, so it stands in
// `sched_yield`.
static bool keeps_yielding(pid_t thread, struct switches before) {
  struct switches now = count_switches(thread);
  return now.to_sleep == before.to_sleep && now.to_others >= before.to_others + TURNS_OF_A_YIELDER;
}

const char *sample_thread(pid_t thread, struct thread_stack *stack, const struct memory_map *map) {
  int64_t start = milliseconds_on(CLOCK_MONOTONIC);
  struct switches switches = {0};
  int timer = -1, wanted = thread;
  bool is_waiting = false, is_signalled = false;
  meeting = thread;
  for (int look = 0; meeting == thread && !has_ended(thread); look++) {
    is_waiting = sample_sleeper(thread, stack, map);
    int64_t waited = milliseconds_on(CLOCK_MONOTONIC) - start;
    if (is_waiting || waited > PATIENCE_MILLISECONDS) break;
    if (look == LOOKS_BEFORE_TIMER) {
      timer = start_cpu_timer(thread);
      switches = count_switches(thread);
    }
    bool is_overdue = timer >= 0 && !is_signalled && waited > TIMER_MILLISECONDS;
    if (is_overdue && keeps_yielding(thread, switches)) is_signalled = send_private_signal(thread);
    nap_while(thread);
  }
  if (timer >= 0) syscall(SYS_timer_delete, timer);
  if (!atomic_compare_exchange_strong(&meeting, &wanted, NOBODY)) {
    while (meeting == ARRIVING) nap_while(ARRIVING);
    walk_thread(stack, held_machine, map);
    meeting = NOBODY;
    return "running";
  }
  if (is_waiting) return "waiting";
  stack->depth = 0;
  stack->is_whole = false;
  return has_ended(thread) ? NULL : "unanswered";
}
