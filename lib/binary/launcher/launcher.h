/* The start of the one-file binary: it unpacks what is appended to it, and becomes the runtime. */

#ifndef PRONY_LAUNCHER_H
#define PRONY_LAUNCHER_H

#define _GNU_SOURCE

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define MEBIBYTE (UINT64_C(1) << 20)

/* messages.c */

enum { STATUS_SURROUNDINGS = 1, STATUS_USAGE = 2 };

_Noreturn void fail(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* The result is never freed: the launcher lives for a millisecond. */
char *formatted(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* signals.c */

void hold_signals(void);
/* A run of a sweep is killed when the sweep dies, even by SIGKILL. */
void follow_parent(void);
/* Whether a held signal has asked for a stop and has waited too long for the runtime. */
bool stop_is_overdue(void);
void stop_if_overdue(void);

/* payload.c; pack.ts writes these structures. */

enum file_kind {
  FILE_DATA,
  /* Machine code, which a noexec folder cannot hold. */
  FILE_NATIVE,
  /* Used only where no folder can be written. */
  FILE_LAST_RESORT,
};

struct packed_file {
  char name[104];
  uint64_t kind, offset, size;
};

struct payload {
  int descriptor;
  /* A hash of the contents, in hexadecimal. */
  char id[24];
  size_t file_count;
  struct packed_file *files;
};

struct payload open_payload(void);
const struct packed_file *find_file(const struct payload *payload, const char *name);
bool copy_file(const struct payload *payload, const struct packed_file *file, int target);
/* Returns a path that stays valid across exec. */
char *copy_to_memory(const struct payload *payload, const struct packed_file *file);

/* cache.c */

/* Returns a private folder that holds the files, or NULL if none can be had. */
char *unpack_to_cache(const struct payload *payload, bool with_native);

/* The same, with one folder to try. */
char *unpack_below(const struct payload *payload, const char *parent, bool with_native);

/* prune.c */

void remove_old_versions(const char *base, const char *current_id);
void remove_unfinished_files(const char *folder);
#define UNFINISHED_PREFIX "unfinished-"

/* resources.c */

uint64_t heap_mebibytes(void);
/* Whether files of `total_bytes`, none above `largest_bytes`, can be written in the folder. */
bool has_room(const char *folder, uint64_t total_bytes, uint64_t largest_bytes);

/* ulimits.c */

/* Seven threads stay. Others come to read and compile modules, most of them in a first run. */
enum { FEW_THREADS = 24, MOST_THREADS = 48 };

void require_files_and_memory(void);
void require_threads(int needed);
/* Whether "ulimit -v" leaves no room for what the runtime reserves. */
bool is_address_space_tight(void);
/* What "ulimit -v" leaves for a run's own data. */
uint64_t spare_address_bytes(void);
/* The lower of "ulimit -d" and "ulimit -v" in words, or NULL if neither is set. */
const char *memory_limit(void);

/* glibc.c */

void require_glibc(void);

/* exec_options.c */

/* Paths are still patterns, and NULL where the setting is off. */
struct exec_options {
  char **command;
  bool logs_start;
  const char *debug_file, *brake_file, *crash_folder;
  /* Only `prony record` has these. The folder is no pattern. */
  const char *recording_folder, *clock;
  int64_t brake_timeout_milliseconds;
};

/* Returns false unless `words` start with "exec" or "record", need no help and misuse no flag. */
bool read_exec_options(char **words, struct exec_options *options);

/* exec_target.c */

/* The file that a command's first word names, or NULL if PATH has none. */
const char *find_program(const char *name);
/* Returns a message for the user, or NULL if nothing is in the way. */
const char *why_not_preload(const char *program);
/* The same for the program's file alone, such as `"a.out" is statically linked`. */
const char *obstacle_in_program(const char *program);

/* record.c */

/* Exits with a message unless the program can be recorded in that folder. */
void prepare_recording(const struct exec_options *options);

/* exec.c */

void create_folders_above(char *path);
_Noreturn void become_program(const struct exec_options *options);

/* debugger.c */

bool wants_debugger(char **words);

/* entry_points.c */

struct entry_point {
  const char *script;
  /* Its folder of compiled code. Deno reads a whole one at each start, so none is shared. */
  const char *cache;
  /* For V8, each after a comma. */
  const char *flags;
  /* How many it may start. */
  int threads;
};

/* `words` are the program's name and the user's words. */
const struct entry_point *choose_entry_point(char **words, bool has_folder);

/* runtime.c */

/* `folder` is a result of `unpack_to_cache`. Returns only on failure, with errno set. */
void become_runtime(const struct payload *payload, const char *folder, bool with_native,
                    char **words);

#endif
