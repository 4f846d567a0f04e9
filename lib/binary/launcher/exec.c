/* `prony exec` and `prony record` become the user's program, with libraries preloaded. */

#include "launcher.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "../../diagnostics/native/prony.h"
#include "../../diagnostics/preload/brake.h"
#include "../../diagnostics/preload/handover.h"
#include "../recorder/handover.h"

/* As in a shell. */
enum { STATUS_NOT_RUNNABLE = 126, STATUS_NOT_FOUND = 127 };

enum { LIBRARY_DESCRIPTOR = 240 };

static char *expanded(const char *pattern, const struct identity *identity) {
  char bytes[2 * PATH_MAX] = "";
  add_expanded(&TEXT_IN(bytes), pattern, identity);
  return formatted("%s", bytes);
}

static void warn(const char *label, const char *message) {
  prony_say(formatted("%s warning: %s\n", label, message));
}

void create_folders_above(char *path) {
  for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
    *slash = '\0';
    mkdir(path, 0777);
    *slash = '/';
  }
}

/* In a shared folder, a stranger's link could lead to any of this user's files. */
static const char *redirect_stderr(char *path) {
  create_folders_above(path);
  struct stat entry;
  bool exists = lstat(path, &entry) == 0;
  bool is_trusted = exists && (entry.st_uid == geteuid() || entry.st_uid == 0);
  if (exists && !is_trusted && !S_ISREG(entry.st_mode)) {
    return "It is another user's link or special file";
  }
  int file = open(path, O_WRONLY | O_APPEND | O_CREAT | (is_trusted ? 0 : O_NOFOLLOW), 0666);
  if (file < 0) return strerror(errno);
  dup2(file, STDERR_FILENO);
  close(file);
  return NULL;
}

static void log_start(const char *label, char **command) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  char date[32];
  strftime(date, sizeof date, "%FT%T", gmtime(&now.tv_sec));
  char *line = formatted("%s run: start at %s.%03ldZ, pid %d:", label, date, now.tv_nsec / 1000000,
                         getpid());
  for (; *command; command++) {
    char *longer = formatted("%s %s", line, *command);
    free(line);
    line = longer;
  }
  sighandler_t programs_action = signal(SIGXFSZ, SIG_IGN);
  prony_say(formatted("%s\n", line));
  signal(SIGXFSZ, programs_action);
}

/* Moves the descriptor in `/proc/self/fd/N` above those that scripts use, as in `exec 3> log`. */
static const char *out_of_the_way(const char *path) {
  int low = atoi(strrchr(path, '/') + 1), high = fcntl(low, F_DUPFD, LIBRARY_DESCRIPTOR);
  if (high < 0) return path;
  close(low);
  return formatted("/proc/self/fd/%d", high);
}

/* The folder of this executable cannot be mounted noexec. */
static const char *unpack_beside_executable(const struct payload *payload) {
  char *path = realpath("/proc/self/exe", NULL);
  return path ? unpack_below(payload, dirname(path), true) : NULL;
}

/* Only the library is unpacked: a compute node is spared the hundred megabytes of the runtime. */
static const char *unpack_library(const char *name) {
  struct payload payload = open_payload();
  struct packed_file library = *find_file(&payload, name);
  payload.files = &library;
  payload.file_count = 1;
  const char *folder = unpack_to_cache(&payload, true);
  /* A file in memory comes last, since a child that lacks its descriptor cannot load it. */
  if (!folder) folder = unpack_beside_executable(&payload);
  if (folder) return formatted("%s/%s", folder, library.name);
  return out_of_the_way(copy_to_memory(&payload, &library));
}

static void join_variable(const char *name, const char *first, const char *second) {
  bool has_both = first && *first && second && *second;
  setenv(name, formatted("%s%s%s", first ? first : "", has_both ? ":" : "", second ? second : ""),
         true);
}

/* The program may change its folder before it crashes. */
static const char *absolute_pattern(const char *pattern) {
  const char *folder = *pattern == '/' ? NULL : getcwd(NULL, 0);
  if (!folder) return pattern;
  const char *escaped = "";
  for (; *folder; folder++) {
    escaped = formatted(*folder == '%' ? "%s%c%%" : "%s%c", escaped, *folder);
  }
  return strcmp(pattern, ".") == 0 ? escaped : formatted("%s/%s", escaped, pattern);
}

static void preload_library(const char *name) {
  join_variable("LD_PRELOAD", getenv("LD_PRELOAD"), unpack_library(name));
  /* AddressSanitizer otherwise refuses to run behind another library. */
  join_variable("ASAN_OPTIONS", "verify_asan_link_order=0", getenv("ASAN_OPTIONS"));
}

static void preload_diagnostics(const char *crash_folder) {
  preload_library(PRELOAD_LIBRARY_NAME);
  if (crash_folder) setenv(CRASH_FOLDER_VARIABLE, absolute_pattern(crash_folder), true);
}

void become_program(const struct exec_options *options) {
  struct identity identity;
  identify(&identity);
  char label[sizeof identity];
  add_label(&TEXT_IN(label), &identity);
  setenv("PRONY_LABEL", label, true);
  unsetenv(CRASH_FOLDER_VARIABLE);

  if (options->recording_folder) {
    prepare_recording(options);
    preload_library(RECORDER_LIBRARY_NAME);
  }
  const char *obstacle = why_not_preload(options->command[0]);
  bool needs_library = options->crash_folder || options->brake_file || getenv(EDC_LIBRARY_VARIABLE);
  if (obstacle) warn(label, obstacle);
  else if (needs_library) preload_diagnostics(options->crash_folder);

  int users_stderr = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
  if (options->debug_file) {
    char *path = expanded(options->debug_file, &identity);
    const char *reason = redirect_stderr(path);
    if (reason) {
      warn(label, formatted("Cannot write the debug file \"%s\": %s. Debug lines go to stderr",
                            path, reason));
    }
  }
  if (options->logs_start) log_start(label, options->command);
  if (options->brake_file) {
    struct brake brake = {expanded(options->brake_file, &identity),
                          options->brake_timeout_milliseconds, dup(users_stderr)};
    if (obstacle) {
      hold_at_brake(brake, &identity);
    } else {
      setenv(BRAKE_VARIABLE,
             formatted("%d %" PRId64 " %s", brake.messages, brake.timeout_milliseconds, brake.path),
             true);
    }
  }

  execvp(options->command[0], options->command);
  int reason = errno;
  dup2(users_stderr, STDERR_FILENO);
  fail(reason == ENOENT ? STATUS_NOT_FOUND : STATUS_NOT_RUNNABLE, "Cannot run \"%s\": %s",
       options->command[0], strerror(reason));
}
