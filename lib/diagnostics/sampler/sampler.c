// The thread has a table of descriptors to itself, so the program can neither see nor close them.
// `lib/inspect/programs.ts` finds it by its name, and reaches them through /proc/PID/task/TID/fd,
// which the kernel opens to the same user alone, and which Yama does not guard.
#define _GNU_SOURCE
#include "sampler.h"

#include <errno.h>
#include <limits.h>
#include <link.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../native/descriptors.h"
#include "../native/process.h"
#include "../preload/wrapping.h"
#include "sample.h"
#include "stack_file.h"

// 0 to 2 are left alone, lest a message of the C library's go there.
enum { QUESTIONS = 3, QUESTIONS_WRITER, ANSWER };
enum { ALLOW_DEBUGGER = 'd' };
enum { LOOK_MILLISECONDS = 2000, STACK_BYTES = 256 * 1024 };
enum { CLOSE_RANGE_CALL = 436, CLOSE_RANGE_IN_A_COPY = 2 };
enum { ABSENT = 0, STARTING = -1 };

static struct identity self;
static char crash_folder[PATH_MAX];
static _Atomic pid_t sampler;
static _Atomic bool must_leave;

static void close_inherited(int descriptor, int folder) {
  if (descriptor != folder) close_directly(descriptor);
}

// Old kernels lack the first call, and containers often refuse the second.
static bool leave_programs_descriptors(void) {
  if (syscall(CLOSE_RANGE_CALL, 0, ~0U, CLOSE_RANGE_IN_A_COPY) == 0) return true;
  if (syscall(SYS_unshare, CLONE_FILES) != 0) return false;
  each_number_in("/proc/thread-self/fd", close_inherited);
  return true;
}

static int new_answer(void) { return (int)syscall(SYS_memfd_create, "stacks", 0); }

static bool open_descriptors(void) {
  if (!leave_programs_descriptors()) return false;
  for (int descriptor = 0; descriptor < QUESTIONS; descriptor++) open_directly("/dev/null", O_RDWR);
  int ends[2];
  return syscall(SYS_pipe2, ends, O_NONBLOCK) == 0 && ends[0] == QUESTIONS &&
         new_answer() == ANSWER;
}

// Open MPI and UCX set the same for their own ends, so it can be neither narrowed nor taken back.
static void allow_debugger(void) { prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY, 0, 0, 0); }

// Each answer is a new file, so that nobody reads half of one.
static void answer_questions(void) {
  char questions[256];
  ssize_t count = syscall(SYS_read, QUESTIONS, questions, sizeof questions);
  if (count > 0 && memchr(questions, ALLOW_DEBUGGER, (size_t)count)) allow_debugger();
  int answer = new_answer();
  write_stacks(answer, &self, 0);
  syscall(SYS_dup3, answer, ANSWER, 0);
  close_directly(answer);
}

static const char *in_crash_folder(char (*path)[PATH_MAX + 512], const char *name_pattern) {
  struct text text = TEXT_IN(*path);
  text_add(&text, crash_folder);
  add_expanded(&text, name_pattern, &self);
  return *path;
}

// The request file's date in microseconds, or 0. NFS asks its server only at an `open`.
static uint64_t read_request(void) {
  static char path[PATH_MAX + 512];
  struct stat status = {0};
  int flags = O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_NOCTTY;
  int file = *crash_folder ? open_directly(in_crash_folder(&path, "/show-stacks"), flags) : -1;
  if (file < 0) return 0;
  syscall(SYS_fstat, file, &status);
  close_directly(file);
  return (uint64_t)status.st_mtim.tv_sec * 1000000 + (uint64_t)status.st_mtim.tv_nsec / 1000;
}

static void answer_request(uint64_t request) {
  static char draft[PATH_MAX + 512], path[PATH_MAX + 512];
  unlink(in_crash_folder(&draft, "/.prony-%p,%h.unfinished"));
  int file = open_directly(draft, O_WRONLY | O_CREAT | O_EXCL);
  if (file < 0) return;
  write_stacks(file, &self, request);
  close_directly(file);
  syscall(SYS_renameat, AT_FDCWD, draft, AT_FDCWD, in_crash_folder(&path, "/prony-%p,%h.stacks"));
}

// A program whose `main` calls `pthread_exit` ends with its last thread, so that must not be this
// one.
static bool is_last_thread(void) {
  struct stat tasks;
  // The folder's links are its own two, the ended main thread's and ours.
  return syscall(SYS_newfstatat, AT_FDCWD, "/proc/self/task", &tasks, 0) == 0 &&
         tasks.st_nlink == 4 && has_ended((pid_t)self.pid);
}

static void *serve(void *unused) {
  sampler = current_thread();
  if (open_descriptors()) {
    // A request that is there already was meant for an earlier job.
    uint64_t answered = read_request();
    prctl(PR_SET_NAME, "prony-stacks", 0, 0, 0);
    // The jitter keeps a thousand ranks from asking the file server at once.
    int nap = LOOK_MILLISECONDS * 3 / 4 + (int)(self.pid * 97 % (LOOK_MILLISECONDS / 2));
    while (!must_leave && !is_last_thread()) {
      struct timespec left = {nap / 1000, nap % 1000 * 1000000};
      struct pollfd questions = {.fd = QUESTIONS, .events = POLLIN};
      if (syscall(SYS_ppoll, &questions, 1, &left, NULL, 0) > 0) answer_questions();
      uint64_t request = read_request();
      if (request != 0 && request != answered) answer_request(answered = request);
    }
  }
  if (!must_leave) sampler = ABSENT;
  return unused;
}

// The C library takes a thread's variables out of its stack, and Fortran's may be large.
static int add_thread_variables(struct dl_phdr_info *module, size_t size, void *bytes) {
  for (size_t index = 0; index < module->dlpi_phnum; index++) {
    if (module->dlpi_phdr[index].p_type == PT_TLS)
      *(size_t *)bytes += module->dlpi_phdr[index].p_memsz;
  }
  return (void)size, 0;
}

// The thread inherits a full mask, so that none of the program's signals ever lands on it.
static void create_thread(void) {
  size_t stack_bytes = STACK_BYTES;
  dl_iterate_phdr(add_thread_variables, &stack_bytes);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  NEXT(pthread_attr_setstacksize)(&attributes, stack_bytes);
  sigset_t all, programs_mask;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, &programs_mask);
  sampler = STARTING;
  must_leave = false;
  // The C library's own, since ThreadSanitizer would treat the program as one with threads.
  __typeof__(pthread_create) *create = last_function("pthread_create");
  if (!create || create(&(pthread_t){0}, &attributes, serve, NULL) != 0) sampler = ABSENT;
  sigprocmask(SIG_SETMASK, &programs_mask, NULL);
}

void start_sampler(const struct identity *identity, const char *folder_pattern) {
  self = *identity;
  if (folder_pattern) add_expanded(&TEXT_IN(crash_folder), folder_pattern, identity);
  create_thread();
}

// The kernel lets no process with two threads change its user namespace, as container tools do.
static int call_without_sampler(long call, int first, int second) {
  bool has_sampler = sampler != ABSENT && (uint64_t)getpid() == self.pid;
  must_leave = has_sampler;
  while (has_sampler && (sampler == STARTING || send_private_signal(sampler))) poll(NULL, 0, 1);
  int result = (int)syscall(call, first, second), calls_errno = errno;
  if (has_sampler) create_thread();
  errno = calls_errno;
  return result;
}

EXPORTED int unshare(int flags) {
  bool needs_one_thread = flags & (CLONE_NEWUSER | CLONE_THREAD | CLONE_SIGHAND | CLONE_VM);
  return needs_one_thread ? call_without_sampler(SYS_unshare, flags, 0)
                          : (int)syscall(SYS_unshare, flags);
}

EXPORTED int setns(int descriptor, int kind) {
  return call_without_sampler(SYS_setns, descriptor, kind);
}
