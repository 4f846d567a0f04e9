#define _GNU_SOURCE
#include "stack_file.h"

#include <dirent.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../native/crash_lines.h"
#include "../native/descriptors.h"
#include "../native/process.h"
#include "sample.h"

static const char OWN_PROGRAM[] = "/proc/thread-self/exe";

static struct memory_map memory;
static char program[PATH_MAX], bytes[2 * PATH_MAX];
static struct text output = {bytes, sizeof bytes, 0};
static int output_file;

// `opendir` would allocate, and a hung program may hold the heap's lock.
void each_number_in(const char *folder, void (*visit)(int, int)) {
  _Alignas(struct dirent64) char entries[4096];
  int descriptor = open_directly(folder, O_RDONLY | O_DIRECTORY);
  for (long length; (length = syscall(SYS_getdents64, descriptor, entries, sizeof entries)) > 0;) {
    for (char *next = entries; next < entries + length;
         next += ((struct dirent64 *)next)->d_reclen) {
      const char *name = ((struct dirent64 *)next)->d_name;
      if (*name != '.') visit((int)parse_number(&name, 10), descriptor);
    }
  }
  close_directly(descriptor);
}

// A write that fails leaves a file without its last line, which tells the reader.
static void flush(void) {
  if (syscall(SYS_write, output_file, bytes, output.length) != (ssize_t)output.length)
    output_file = -1;
  output.length = 0;
}

static void add_line(const char *opening, const char *value) {
  if (!*value) return;
  text_add(&output, opening);
  for (; *value; value++) text_add_bytes(&output, *value == '\n' ? "?" : value, 1);
  text_add(&output, "\n");
}

// The size and the date, by which a reader knows whether its file of that name is the same.
static void add_stamp(const char *module) {
  struct stat status = {0};
  // The program's link still leads to it after it has been built again.
  const char *path = strcmp(module, program) == 0 ? OWN_PROGRAM : module;
  if (*path == '/') syscall(SYS_newfstatat, AT_FDCWD, path, &status, 0);
  text_add_decimal(&output, (uint64_t)status.st_size);
  text_add(&output, "-");
  text_add_decimal(&output, (uint64_t)status.st_mtime);
}

static void add_site(const struct site *site) {
  const char *module = site->module ? site->module : "[generated code]";
  text_add(&output, site->is_probable ? "  probably " : "  ");
  text_add_hexadecimal(&output, site->offset);
  text_add(&output, " from ");
  text_add_hexadecimal(&output, site->function_start);
  text_add(&output, " file ");
  add_stamp(module);
  add_line(" ", module);
}

static void add_thread(int thread, int folder) {
  static struct thread_stack stack;
  const char *state = thread == current_thread() ? NULL : sample_thread(thread, &stack, &memory);
  if (!state) return (void)folder;
  text_add(&output, "thread ");
  text_add_decimal(&output, (uint64_t)thread);
  text_add(&output, " ");
  text_add(&output, state);
  const char *name = read_thread_file(thread, "comm");
  add_line(stack.is_whole ? " whole " : " cut ", *name ? name : "?");
  for (size_t depth = 0; depth < stack.depth; depth++) {
    if (output.length > sizeof bytes - PATH_MAX - 128) flush();
    add_site(&stack.sites[depth]);
  }
  flush();
}

void write_stacks(int file, const struct identity *identity, uint64_t request) {
  static struct line_reader reader;
  read_memory_map(&memory, &reader, 0);
  ssize_t length = readlink(OWN_PROGRAM, program, sizeof program - 1);
  program[length > 0 ? length : 0] = '\0';
  output_file = file;
  add_expanded(&output, "prony stacks, format 1\nhost: %h\npid: %p\n", identity);
  add_line("rank: ", identity->rank);
  add_line("job: ", identity->slurm_job);
  add_line("program: ", program);
  add_time(&output);
  text_add(&output, "request: ");
  text_add_decimal(&output, request);
  text_add(&output, "\n");
  each_number_in("/proc/self/task", add_thread);
  text_add(&output, "end\n");
  flush();
}
