/* Where the program is entered. All entry points but the last resort share the same chunks. */

#include "launcher.h"

#include <string.h>

/* The cache then holds every function compiled, and not just the module's top level. */
#define EAGER ",--no-lazy"
/* Mebibytes for new objects. The default grows to 32, all of which must be paged in and cached. */
#define YOUNG(least, most) ",--min-semi-space-size=" #least ",--max-semi-space-size=" #most

static const struct entry_point WHOLE = {"whole.js", "deno", "", MOST_THREADS};
static const struct entry_point MAIN = {"main.js", "deno", "", MOST_THREADS};
static const struct entry_point BATCH = {"batch.js", "deno-batch", EAGER YOUNG(4, 8), FEW_THREADS};
static const struct entry_point REPLAY = {"replay.js", "deno-replay", EAGER YOUNG(1, 4), FEW_THREADS};
static const struct entry_point RUN = {"run.js", "deno-run", EAGER, MOST_THREADS};

const struct entry_point *choose_entry_point(char **words, bool has_folder) {
  if (!has_folder) return &WHOLE;
  const char *command = strcmp(basename(words[0]), "batsim") == 0 ? "batch" : words[1];
  if (!command) return &MAIN;
  if (strcmp(command, "batch") == 0) return &BATCH;
  if (strcmp(command, "replay") == 0) return &REPLAY;
  return strcmp(command, "run") == 0 ? &RUN : &MAIN;
}
