/* The flags and variables of `exec` and `record`, read as lib/diagnostics/settings.ts does. */

#include "launcher.h"

#include <stdlib.h>
#include <string.h>

enum { DEBUG, DEBUG_FILE, BRAKE, BRAKE_TIMEOUT, CRASH_DIR, OUTPUT, CLOCK, SETTING_COUNT };

/* PSM2's own variables are not among them: the program may be linked with it. */
static const struct {
  const char *flag, *variable;
} SETTINGS[SETTING_COUNT] = {
    [DEBUG] = {"--debug", "PRONY_DEBUG"},
    [DEBUG_FILE] = {"--debug-file", "PRONY_DEBUG_FILENAME"},
    [BRAKE] = {"--brake", "PRONY_BRAKE_FILE_NAME"},
    [BRAKE_TIMEOUT] = {"--brake-timeout", "PRONY_BRAKE_TIMEOUT"},
    [CRASH_DIR] = {"--crash-dir", "PRONY_BACKTRACE_DIR"},
    [OUTPUT] = {"--output", NULL},
    [CLOCK] = {"--clock", NULL},
};

static const double FOREVER_SECONDS = 1e15;

/* Returns the words after the flag and its value, or NULL if they are not well formed. */
static char **take_flag(char **words, const char **values) {
  const char *word = *words;
  if (strncmp(word, "-o", 2) == 0) {
    word = formatted("--output%s%s", word[2] && word[2] != '=' ? "=" : "", word + 2);
  }
  size_t length = strcspn(word, "=");
  for (size_t index = 0; index < SETTING_COUNT; index++) {
    const char *flag = SETTINGS[index].flag;
    if (strlen(flag) != length || strncmp(word, flag, length) != 0) continue;
    bool is_attached = word[length] == '=';
    const char *value = is_attached ? word + length + 1 : *++words;
    if (!value || !*value || (!is_attached && *value == '-') || values[index]) return NULL;
    values[index] = value;
    return words + 1;
  }
  return NULL;
}

/* A decimal number or `inf`. strtod alone would also take hexadecimal. */
static int64_t parse_milliseconds(const char *text, const char *source) {
  char *end;
  double seconds = strtod(text, &end);
  bool is_whole_text = end != text && end[strspn(end, " \t\r\n")] == '\0';
  if (!is_whole_text || strpbrk(text, "xX") || !(seconds >= 0)) {
    fail(STATUS_USAGE, "%s: Cannot read \"%s\" as a time: give seconds, such as 600", source, text);
  }
  return (int64_t)(1000 * (seconds < FOREVER_SECONDS ? seconds : FOREVER_SECONDS) + 0.5);
}

static bool names_run(const char *categories) {
  char *list = formatted("%s", categories);
  for (const char *name; (name = strsep(&list, ", "));) {
    if (strcmp(name, "run") == 0 || strcmp(name, "all") == 0) return true;
  }
  return false;
}

static bool is_clock(const char *word) {
  return strcmp(word, "wall") == 0 || strcmp(word, "cpu") == 0 || strcmp(word, "none") == 0;
}

bool read_exec_options(char **words, struct exec_options *options) {
  bool records = strcmp(*words, "record") == 0;
  if (strcmp(*words++, "exec") != 0 && !records) return false;
  const char *values[SETTING_COUNT] = {0};
  const char *backtrace = getenv("PRONY_BACKTRACE");
  bool writes_crash_files = !backtrace || strcmp(backtrace, "0") != 0;
  while (*words && **words == '-' && strcmp(*words, "--") != 0) {
    if (strcmp(*words, "--no-backtrace") == 0) writes_crash_files = false, words++;
    else if (!(words = take_flag(words, values))) return false;
  }
  if (*words && strcmp(*words, "--") == 0) words++;
  if (!*words || records != (values[OUTPUT] != NULL)) return false;
  if (values[CLOCK] && !(records && is_clock(values[CLOCK]))) return false;
  if (values[DEBUG] && !names_run(values[DEBUG])) {
    fail(STATUS_USAGE, "--debug: A program has no lines in \"%s\": choose run", values[DEBUG]);
  }

  const char *timeout_source =
      values[BRAKE_TIMEOUT] ? SETTINGS[BRAKE_TIMEOUT].flag : SETTINGS[BRAKE_TIMEOUT].variable;
  for (size_t index = 0; SETTINGS[index].variable; index++) {
    const char *value = getenv(SETTINGS[index].variable);
    if (!values[index] && value && *value) values[index] = value;
  }
  const char *timeout = values[BRAKE_TIMEOUT] ? values[BRAKE_TIMEOUT] : "inf";
  *options = (struct exec_options){
      .command = words,
      .logs_start = values[DEBUG_FILE] || (values[DEBUG] && names_run(values[DEBUG])),
      .debug_file = values[DEBUG_FILE],
      .brake_file = values[BRAKE],
      .brake_timeout_milliseconds = parse_milliseconds(timeout, timeout_source),
      .crash_folder = !writes_crash_files ? NULL : values[CRASH_DIR] ? values[CRASH_DIR] : ".",
      .recording_folder = values[OUTPUT],
      .clock = values[CLOCK] ? values[CLOCK] : "auto",
  };
  return true;
}
