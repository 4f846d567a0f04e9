#define _GNU_SOURCE
#include "memory_map.h"

#include <string.h>
#include <unistd.h>

#include "descriptors.h"
#include "text.h"

struct mapping {
  struct span span;
  bool is_readable;
  bool is_executable;
  uint64_t file_offset;
  uint64_t inode;
  const char *name;
};

static bool holds(const struct span *span, uintptr_t address) {
  return span->start <= address && address < span->end;
}

static const char *next_field(const char *cursor) {
  cursor += strcspn(cursor, " ");
  return cursor + strspn(cursor, " ");
}

// A line is `START-END PERMISSIONS OFFSET DEVICE INODE NAME`.
static struct mapping parse_mapping(const char *cursor) {
  struct mapping mapping;
  mapping.span.start = parse_number(&cursor, 16);
  cursor++;
  mapping.span.end = parse_number(&cursor, 16);
  cursor = next_field(cursor);
  mapping.is_readable = cursor[0] == 'r';
  mapping.is_executable = cursor[2] == 'x';
  cursor = next_field(cursor);
  mapping.file_offset = parse_number(&cursor, 16);
  cursor = next_field(next_field(cursor));
  mapping.inode = parse_number(&cursor, 10);
  mapping.name = next_field(cursor);
  return mapping;
}

// The process's own file is empty once its main thread has left.
static int open_maps(void) {
  int descriptor = open_directly("/proc/self/maps", O_RDONLY);
  if (descriptor < 0 || read_directly(descriptor, &(char){0}, 1, 0) == 1) return descriptor;
  close_directly(descriptor);
  return open_directly("/proc/thread-self/maps", O_RDONLY);
}

void read_memory_map(struct memory_map *map, struct line_reader *reader, uintptr_t stack_pointer) {
  memset(map->stacks, 0, sizeof map->stacks);
  map->region_count = 0;
  int descriptor = open_maps();
  if (descriptor < 0) return;
  struct text names = TEXT_IN(map->module_names);
  struct mapping module_head = {0};
  start_reading(reader, descriptor, 0);
  for (const char *line; (line = read_line(reader));) {
    struct mapping mapping = parse_mapping(line);
    if (mapping.is_readable && holds(&mapping.span, stack_pointer)) map->stacks[0] = mapping.span;
    if (strcmp(mapping.name, "[stack]") == 0) map->stacks[1] = mapping.span;
    if (mapping.inode != 0 && mapping.file_offset == 0) module_head = mapping;
    if (!mapping.is_executable || map->region_count == MOST_CODE_REGIONS) continue;
    bool has_head = mapping.inode != 0 && mapping.inode == module_head.inode;
    map->regions[map->region_count++] = (struct code_region){
        .span = mapping.span,
        .module_start = has_head ? module_head.span.start : mapping.span.start,
        .module = names.bytes + names.length,
    };
    text_add_bytes(&names, mapping.name, strlen(mapping.name) + 1);
  }
  close_directly(descriptor);
}

const struct code_region *code_region_at(const struct memory_map *map, uintptr_t address) {
  for (size_t index = 0; index < map->region_count; index++) {
    if (holds(&map->regions[index].span, address)) return &map->regions[index];
  }
  return NULL;
}

const struct span *stack_at(const struct memory_map *map, uintptr_t address) {
  for (size_t index = 0; index < 2; index++) {
    if (holds(&map->stacks[index], address)) return &map->stacks[index];
  }
  return NULL;
}
