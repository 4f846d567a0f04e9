#define _GNU_SOURCE
#include "backtrace.h"

#include <string.h>

#include "crash_lines.h"
#include "process.h"

// Cuts a last `:NUMBER` off a string, and gives the number.
static uint64_t cut_number(char *string) {
  char *colon = strrchr(string, ':');
  if (!colon) return 0;
  const char *cursor = colon + 1;
  uint64_t number = parse_number(&cursor, 10);
  if (*cursor != '\0') return 0;
  *colon = '\0';
  return number;
}

// V8 marks a function's tier before its name: `~`, `^`, `+`, `*`, `*'`, `o+`, `o*`.
static char *skip_tier(char *name) {
  if (name[0] == 'o' && (name[1] == '+' || name[1] == '*')) name++;
  return name + strspn(name, "~^+*'");
}

// The compiled core's entry is `JS:FILE/CLASS<TYPE>#METHOD-INDEX-TIER`, less what a function lacks.
static void parse_core_entry(struct script_frame *script, char *name) {
  name[strcspn(name, "-")] = '\0';
  char *method = strrchr(name, '#');
  name[strcspn(name, "<#")] = '\0';
  char *slash = strrchr(name, '/');
  *slash = '\0';
  struct text function = TEXT_IN(script->function), file = TEXT_IN(script->file);
  text_add(&function, slash + 1);
  if (method) text_add(&function, ".");
  if (method) text_add(&function, method + 1);
  text_add(&file, name);
  text_add(&file, ".ts");
}

// A script's entry is `JS:TIERFUNCTION URL:LINE:COLUMN`. A URL holds no space, but `get x` does.
static void parse_entry(struct script_frame *script, char *name, enum code_kind kind) {
  const char *file = "";
  script->bundle_line = 0;
  if (strncmp(name, "JS:lib/core/", 12) == 0) return parse_core_entry(script, name + 3);
  if (kind == SCRIPT_CODE) {
    name = skip_tier(strchr(name, ':') + 1);
    char *space = strrchr(name, ' ');
    if (space) {
      *space = '\0';
      cut_number(space + 1);
      script->bundle_line = cut_number(space + 1);
      file = space + 1 + (strncmp(space + 1, "file://", 7) == 0 ? 7 : 0);
    }
  }
  text_add(&TEXT_IN(script->function), *name ? name : "(anonymous)");
  text_add(&TEXT_IN(script->file), file);
}

static void name_scripts(struct backtrace *room) {
  for (size_t depth = 0; depth < room->stack.depth; depth++) {
    const struct perf_entry *entry = room->stack.frames[depth].entry;
    char unknown[] = "?";
    char *name = NULL;
    if (entry) {
      start_reading(&room->reader, process.perf_map, entry->name_offset);
      name = read_line(&room->reader);
    }
    parse_entry(&room->scripts[depth], name ? name : unknown, name ? entry->kind : NATIVE_CODE);
  }
}

static bool is_in_bundle(const struct script_frame *script, const char *bundle) {
  const char *slash = strrchr(script->file, '/');
  return strcmp(slash ? slash + 1 : script->file, bundle) == 0;
}

// The table has a line `@NAME.js` for each bundle file, then `FILE.ts:LINE` for each of its lines.
static void find_sources(struct backtrace *room) {
  char bundle[256] = "";
  uint64_t bundle_line = 0;
  start_reading(&room->reader, process.line_table, 0);
  for (const char *line; (line = read_line(&room->reader));) {
    if (line[0] == '@') {
      text_add(&TEXT_IN(bundle), line + 1);
      bundle_line = 0;
      continue;
    }
    bundle_line++;
    for (size_t depth = 0; *line && depth < room->stack.depth; depth++) {
      struct script_frame *script = &room->scripts[depth];
      if (script->bundle_line != bundle_line || !is_in_bundle(script, bundle)) continue;
      text_add(&TEXT_IN(script->file), line);
      script->bundle_line = 0;
    }
  }
}

static void add_native_frame(struct text *text, const struct stack *stack, uintptr_t address) {
  const struct code_region *region = code_region_at(&stack->memory, address);
  if (region) add_native_place(text, region->module, address - region->module_start, address);
  else add_native_place(text, NULL, 0, address);
}

// A file that is not in the table has no line: V8 knows only that of the transpiled code.
static void add_script_frame(struct text *text, const struct script_frame *script) {
  text_add(text, script->function);
  if (*script->file) text_add(text, " at ");
  text_add(text, script->file);
}

void add_backtrace(struct text *text, const char *prefix, struct backtrace *room,
                   struct registers registers) {
  struct stack *stack = &room->stack;
  read_memory_map(&stack->memory, &room->reader, registers.stack_pointer);
  read_perf_map(&stack->code, &room->reader, process.perf_map);
  walk_stack(stack, registers);
  name_scripts(room);
  find_sources(room);
  for (size_t depth = 0; depth < stack->depth; depth++) {
    const struct frame *frame = &stack->frames[depth];
    text_add(text, prefix);
    text_add(text, "  #");
    text_add_decimal(text, depth);
    text_add(text, " ");
    if (frame->entry) add_script_frame(text, &room->scripts[depth]);
    else add_native_frame(text, stack, frame->address);
    text_add(text, frame->is_probable ? " (probable)\n" : "\n");
  }
}
