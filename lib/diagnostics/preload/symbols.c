#define _GNU_SOURCE
#include "symbols.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../native/process.h"
#include "function_bounds.h"
#include "identity.h"

// A launcher kills the other ranks soon after the first has died, and a user is waiting.
enum { PATIENCE_MILLISECONDS = 4000, FIXED_WORDS = 3 };

static char search_path[8192];

void prepare_symbols(void) {
  const char *path = variable("PATH");
  text_add(&TEXT_IN(search_path), path ? path : "/usr/bin:/bin");
}

// The empty environment keeps this library out of addr2line.
static _Noreturn void become_addr2line(char **words, int output) {
  static char path[PATH_MAX];
  // `dup2` leaves the flags alone if the program had closed stdout and the pipe took its place.
  dup2(output, STDOUT_FILENO);
  fcntl(STDOUT_FILENO, F_SETFD, 0);
  close(STDERR_FILENO);
  for (const char *folder = search_path; *folder; folder += *folder == ':') {
    size_t length = strcspn(folder, ":");
    struct text candidate = TEXT_IN(path);
    text_add_bytes(&candidate, folder, length);
    text_add(&candidate, "/addr2line");
    if (*folder == '/') syscall(SYS_execve, path, words, (char *[]){NULL});
    folder += length;
  }
  for (;;) syscall(SYS_exit_group, 127);
}

static void run_addr2line(char **words, struct text *output, int64_t deadline) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return;
  // `fork` would take the locks of the heap, which the crashed thread may hold.
  pid_t child = (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
  if (child == 0) become_addr2line(words, ends[1]);
  close(ends[1]);
  while (child > 0) {
    char bytes[512];
    int64_t left = deadline - milliseconds_on(CLOCK_MONOTONIC);
    if (left <= 0 || poll(&(struct pollfd){.fd = ends[0], .events = POLLIN}, 1, (int)left) <= 0) {
      kill(child, SIGKILL);
      break;
    }
    ssize_t count = read(ends[0], bytes, sizeof bytes);
    if (count <= 0) break;
    text_add_bytes(output, bytes, (size_t)count);
  }
  close(ends[0]);
  if (child > 0) waitpid(child, NULL, WNOHANG);
}

// A caller's address is that of the instruction after the call.
static uintptr_t instruction_of(const struct native_stack *stack, size_t depth) {
  return stack->frames[depth].offset - (depth > 0);
}

// Only the debugging information gives lines, and it knows where a function ends.
static bool has_line(const char *answer) {
  const char *place = strchrnul(answer, '\n'), *end = strchrnul(place + (*place != '\0'), '\n');
  const char *colon = memrchr(place, ':', (size_t)(end - place));
  return colon && colon[1] >= '1' && colon[1] <= '9';
}

// Asks about every frame in the module. Each answer starts with a line that repeats the address.
static void ask_about(const char *module, const struct native_stack *stack, const char **answers,
                      struct text *output, int64_t deadline) {
  static char offsets[MOST_FRAMES][24];
  static char *words[FIXED_WORDS + MOST_FRAMES + 1] = {"addr2line", "-aCfie"};
  size_t depths[MOST_FRAMES], count = 0;
  words[FIXED_WORDS - 1] = (char *)module;
  for (size_t depth = 0; depth < stack->depth; depth++) {
    if (stack->frames[depth].module != module) continue;
    text_add_hexadecimal(&TEXT_IN(offsets[count]), instruction_of(stack, depth));
    words[FIXED_WORDS + count] = offsets[count];
    depths[count++] = depth;
  }
  words[FIXED_WORDS + count] = NULL;
  char *line = output->bytes + output->length;
  run_addr2line(words, output, deadline);
  size_t answered = 0;
  for (char *end; (end = strchr(line, '\n')); line = end + 1) {
    if (strncmp(line, "0x", 2) != 0 || answered == count) continue;
    *line = '\0';
    size_t depth = depths[answered++];
    bool is_sure = has_line(end + 1) || has_function_at(module, instruction_of(stack, depth));
    if (is_sure) answers[depth] = end + 1;
  }
  text_add_bytes(output, "", 1);
}

bool find_symbols(const struct native_stack *stack, const char *answers[MOST_FRAMES]) {
  static char bytes[131072];
  struct text output = TEXT_IN(bytes);
  int64_t deadline = milliseconds_on(CLOCK_MONOTONIC) + PATIENCE_MILLISECONDS;
  bool has_answers = false;
  for (size_t depth = 0; depth < stack->depth; depth++) {
    const char *module = stack->frames[depth].module;
    size_t first = 0;
    while (stack->frames[first].module != module) first++;
    if (module && first == depth) ask_about(module, stack, answers, &output, deadline);
    has_answers |= answers[depth] != NULL;
  }
  return has_answers;
}
