/* The inspector is safe only if it opens at the start, so the flags are looked at here already. */

#include "launcher.h"

#include <stdlib.h>
#include <string.h>

static const char *const SIMULATING_COMMANDS[] = {"replay", "batch", "run"};
static const char *const BRAKE_FLAGS[] = {"--brake", "--brake-at", "--brake-at-event"};

static bool simulates(char **words) {
  if (strcmp(basename(words[0]), "batsim") == 0) return true;
  for (size_t index = 0; words[1] && index < COUNT(SIMULATING_COMMANDS); index++) {
    if (strcmp(words[1], SIMULATING_COMMANDS[index]) == 0) return true;
  }
  return false;
}

static bool has_flag(char **words, const char *flag) {
  size_t length = strlen(flag);
  for (char **word = words + 1; *word && strcmp(*word, "--") != 0; word++) {
    if (strcspn(*word, "=") == length && strncmp(*word, flag, length) == 0) return true;
  }
  return false;
}

static bool is_on(const char *variable) {
  const char *value = getenv(variable);
  return value && *value;
}

static bool has_brake(char **words) {
  for (size_t index = 0; index < COUNT(BRAKE_FLAGS); index++) {
    if (has_flag(words, BRAKE_FLAGS[index])) return true;
  }
  const char *file = "PRONY_BRAKE_FILE_NAME";
  return is_on(getenv(file) ? file : "HFI_BRAKE_FILE_NAME") || is_on("PRONY_BRAKE_AT") ||
         is_on("PRONY_BRAKE_AT_EVENT");
}

bool wants_debugger(char **words) {
  if (!simulates(words) || has_flag(words, "--no-debugger")) return false;
  if (has_flag(words, "--debugger")) return true;
  return is_on("PRONY_DEBUGGER") ? strcmp(getenv("PRONY_DEBUGGER"), "1") == 0 : has_brake(words);
}
