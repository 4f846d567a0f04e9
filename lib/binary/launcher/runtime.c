/* Chooses Deno's flags and variables for this run, and replaces the launcher with it. */

#include "launcher.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* With these, Deno reads no file of the current folder and never reaches for the network. */
static char *const FIXED_WORDS[] = {
    "prony",     "run",         "--quiet",  "--allow-all", "--no-config",
    "--no-lock", "--no-remote", "--no-npm", "--no-prompt",
    /* Otherwise it reads at once every file that the program may come to import. */
    "--unstable-lazy-dynamic-imports",
};

/* Settings meant for the user's own Deno or Node, or left by a parent prony. */
static const char *const FOREIGN_PREFIXES[] = {
    "DENO_", "NODE_OPTIONS=", "NODE_CHANNEL_FD=", "OTEL_DENO", "PRONY_INTERNAL_",
};

enum { MOST_CHOSEN_WORDS = 8, EMPTY_DATABASE_BYTES = 4096 };

static const uint64_t PERF_MAP_ROOM_BYTES = 4 * MEBIBYTE;

static bool is_foreign(const char *assignment) {
  for (size_t index = 0; index < COUNT(FOREIGN_PREFIXES); index++) {
    const char *prefix = FOREIGN_PREFIXES[index];
    if (strncmp(assignment, prefix, strlen(prefix)) == 0) return true;
  }
  return false;
}

static void drop_foreign_variables(void) {
  char **kept = environ;
  for (char **assignment = environ; *assignment; assignment++) {
    if (!is_foreign(*assignment)) *kept++ = *assignment;
  }
  *kept = NULL;
}

/* Returns a folder for V8's perf map, or NULL where V8 could not write one, which it dies of. */
static char *perf_folder(const char *folder) {
  if (!folder) return NULL;
  char *perf = formatted("%s/perf", folder);
  mkdir(perf, 0700);
  bool is_usable = access(perf, W_OK | X_OK) == 0 &&
                   has_room(perf, PERF_MAP_ROOM_BYTES, PERF_MAP_ROOM_BYTES);
  return is_usable ? perf : NULL;
}

/*
 * V8 runs whatever a damaged code cache holds, and its own check adds a tenth to the start-up.
 * SQLite checks the entries in its log, so V8 must only once they have moved to the main file.
 */
static bool has_unchecked_code(const char *cache) {
  struct stat status;
  return stat(formatted("%s/v8_code_cache_v2", cache), &status) == 0 &&
         status.st_size > EMPTY_DATABASE_BYTES;
}

/* V8 drops its code cache when a flag changes, so it is left to put the pid for %p itself. */
static char *v8_flags(const struct entry_point *entry, const char *cache, const char *perf) {
  char *flags = formatted("--v8-flags=--max-old-space-size=%" PRIu64 "%s%s", heap_mebibytes(),
                          entry->flags,
                          has_unchecked_code(cache) ? ",--verify-snapshot-checksum" : "");
  if (!perf) return flags;
  /* The map names bytecode by its address, which compaction would change. */
  return formatted("%s,--perf-basic-prof,--perf-basic-prof-path=%s,--no-compact,"
                   "--no-logfile-per-isolate,--logfile=%s/v8-%%p.log",
                   flags, perf, perf);
}

static char *locate(const struct payload *payload, const char *folder, const char *name) {
  const struct packed_file *file = find_file(payload, name);
  return folder ? formatted("%s/%s", folder, name) : copy_to_memory(payload, file);
}

static void set_variables(const struct payload *payload, const char *folder,
                          const char *native_folder, const char *started_as) {
  setenv("DENO_NO_UPDATE_CHECK", "1", true);
  setenv("DENO_NO_PACKAGE_JSON", "1", true);
  setenv("DENO_DISABLE_NODE_SHIM", "1", true);
  setenv("PRONY_INTERNAL_LIBRARY", locate(payload, native_folder, "signals.so"), true);
  setenv("PRONY_INTERNAL_LINES", locate(payload, folder, "lines.txt"), true);
  setenv("PRONY_INTERNAL_EXAMPLES", locate(payload, folder, "examples.json"), true);
  setenv("PRONY_INTERNAL_LICENSES", locate(payload, folder, "licenses.txt"), true);
  setenv("PRONY_INTERNAL_REPORT_PAGE", locate(payload, folder, "report-page.txt"), true);
  setenv("PRONY_INTERNAL_TYPES", locate(payload, folder, "prony.d.ts"), true);
  setenv("PRONY_INTERNAL_NAME", basename(started_as), true);
  const char *limit = memory_limit();
  if (limit) setenv("PRONY_INTERNAL_MEMORY_LIMIT", limit, true);
  const char *executable = realpath("/proc/self/exe", NULL);
  if (executable) setenv("PRONY_INTERNAL_EXECUTABLE", executable, true);
}

/* Puts it before the others. It takes itself out again, once it is loaded. */
static const char *preload(const char *library) {
  const char *others = getenv("LD_PRELOAD");
  const char *libraries = others ? formatted("%s:%s", library, others) : library;
  setenv("LD_PRELOAD", libraries, true);
  return libraries;
}

void become_runtime(const struct payload *payload, const char *folder, bool with_native,
                    char **words) {
  const char *native_folder = with_native ? folder : NULL;
  const char *runtime = locate(payload, native_folder, "prony");
  drop_foreign_variables();
  set_variables(payload, folder, native_folder, words[0]);
  const struct entry_point *entry = choose_entry_point(words, folder != NULL);
  require_threads(entry->threads);
  /* Deno keeps its caches in memory when it cannot make this folder. */
  const char *cache = formatted("%s/%s", folder ? folder : "/dev/null", entry->cache);
  setenv("DENO_DIR", cache, true);
  const char *perf = perf_folder(folder);
  if (perf) setenv("PRONY_INTERNAL_PERF_DIR", perf, true);

  size_t word_count = 0;
  while (words[word_count]) word_count++;
  char **command = calloc(COUNT(FIXED_WORDS) + MOST_CHOSEN_WORDS + word_count, sizeof *command);
  if (!command) return;
  char **next = mempcpy(command, FIXED_WORDS, sizeof FIXED_WORDS);
  *next++ = v8_flags(entry, cache, perf);
  if (wants_debugger(words)) {
    *next++ = "--inspect=127.0.0.1:0";
    /* Otherwise the secret address goes to stderr, and to anyone who asks the port for it. */
    *next++ = "--inspect-publish-uid=";
  }
  /* A file in memory has no extension, and no folder in which to find the other chunks. */
  if (!folder) *next++ = "--ext=js";
  else *next++ = formatted("--import-map=%s/imports.json", folder);
  *next++ = locate(payload, folder, entry->script);
  memcpy(next, words + 1, word_count * sizeof *words);
  const char *users_libraries = getenv("LD_PRELOAD");
  if (perf) preload(getenv("PRONY_INTERNAL_LIBRARY"));
  if (is_address_space_tight()) {
    /* The copy is for a child that is the runtime again. */
    setenv("PRONY_INTERNAL_PRELOAD", preload(locate(payload, native_folder, "reservations.so")), true);
  }
  execv(runtime, command);
  if (users_libraries) setenv("LD_PRELOAD", users_libraries, true);
  else unsetenv("LD_PRELOAD");
}
