#include "perf_map.h"

#include <string.h>

#include "text.h"

// From a tagged pointer to V8's array of bytecodes, to the first of them.
enum { BYTECODE_OFFSET = 63 };

static enum code_kind kind_of(const char *name) {
  if (strncmp(name, "Builtin:JS", 10) == 0 && strstr(name, "Entry")) return ENTRY_CODE;
  if (strncmp(name, "Builtin:InterpreterEnt", 22) == 0) return INTERPRETER_CODE;
  if (strncmp(name, "JS:", 3) == 0 || strncmp(name, "Script:", 7) == 0 ||
      strncmp(name, "Eval:", 5) == 0) {
    return SCRIPT_CODE;
  }
  return BUILTIN_CODE;
}

// Keeps the first half, which has the builtins, and the newest quarter.
static void make_room(struct perf_map *map) {
  size_t quarter = MOST_PERF_ENTRIES / 4;
  memcpy(map->entries + 2 * quarter, map->entries + 3 * quarter, quarter * sizeof *map->entries);
  map->count = 3 * quarter;
}

void read_perf_map(struct perf_map *map, struct line_reader *reader, int descriptor) {
  map->count = 0;
  start_reading(reader, descriptor, 0);
  for (const char *line; (line = read_line(reader));) {
    const char *cursor = line;
    uintptr_t start = parse_number(&cursor, 16);
    // A full disk leaves broken lines.
    if (*cursor++ != ' ') continue;
    uint32_t size = (uint32_t)parse_number(&cursor, 16);
    if (*cursor++ != ' ') continue;
    if (map->count == MOST_PERF_ENTRIES) make_room(map);
    map->entries[map->count++] =
        (struct perf_entry){start, size, kind_of(cursor), reader->line_offset + (cursor - line)};
  }
}

const struct perf_entry *bytecode_entry_of(const struct perf_map *map, uintptr_t object) {
  for (size_t index = map->count; index-- > 0;) {
    const struct perf_entry *entry = &map->entries[index];
    if (entry->kind == SCRIPT_CODE && entry->start - object == BYTECODE_OFFSET) return entry;
  }
  return NULL;
}

const struct perf_entry *perf_entry_at(const struct perf_map *map, uintptr_t address) {
  for (size_t index = map->count; index-- > 0;) {
    if (address - map->entries[index].start < map->entries[index].size) return &map->entries[index];
  }
  return NULL;
}
