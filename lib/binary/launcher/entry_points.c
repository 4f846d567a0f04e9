/* Which of the packed programs runs. */

#include "launcher.h"

#include <string.h>

/* The cache then holds every function compiled, and not just the module's top level. */
#define EAGER ",--no-lazy"
/* Mebibytes for new objects. The default grows to 32, all of which must be paged in and cached. */
#define YOUNG(least, most) ",--min-semi-space-size=" #least ",--max-semi-space-size=" #most

static const struct entry_point WHOLE = {"whole.js", "deno", "", MOST_THREADS};
static const struct entry_point MAIN = {"main.js", "deno", "", MOST_THREADS};
static const struct entry_point BATCH = {"batch.js", "deno-batch", EAGER YOUNG(4, 8), FEW_THREADS};
static const struct entry_point REPLAY = {"replay.js", "deno-replay", EAGER YOUNG(1, 1), FEW_THREADS};

/* As `MODULE_NAME` in base/io/module_files.ts, or wider. */
static bool may_name_module(const char *word) {
  const char *extension = strrchr(word, '.');
  return extension && strlen(extension) <= strlen(".mtsx") && strcmp(extension, ".json") != 0 &&
         (strstr(extension, "ts") || strstr(extension, "js"));
}

const struct entry_point *choose_entry_point(char **words, bool has_folder) {
  if (!has_folder) return &WHOLE;
  /* A debugger needs private names as the source has them. */
  if (wants_debugger(words)) return &MAIN;
  /* A plug-in imports "prony", which shares its classes with main.js alone. */
  for (char **word = words + 1; *word; word++) {
    if (may_name_module(*word)) return &MAIN;
  }
  const char *command = strcmp(basename(words[0]), "batsim") == 0 ? "batch" : words[1];
  if (command && strcmp(command, "batch") == 0) return &BATCH;
  return command && strcmp(command, "replay") == 0 ? &REPLAY : &MAIN;
}
