#define _GNU_SOURCE
#include "backtrace.h"

#include <string.h>

#include "crash_lines.h"
#include "peek.h"
#include "process.h"

static const char CORE[] = "core.wasm", FILE_SCHEME[] = "file://";

// Whether the frame's code is in that file of the bundle. WebAssembly is the core's only if the
// script that called it is prony's own.
static bool is_in(const struct backtrace *room, size_t depth, const char *bundle) {
  const struct frame *frames = room->stack.frames;
  if (frames[depth].kind == SCRIPT_FRAME) {
    const char *slash = strrchr(frames[depth].function.file, '/');
    return slash && strcmp(slash + 1, bundle) == 0;
  }
  if (frames[depth].kind != WASM_FRAME || strcmp(bundle, CORE) != 0) return false;
  while (depth < room->stack.depth && frames[depth].kind != SCRIPT_FRAME) depth++;
  return depth < room->stack.depth && *room->sources[depth];
}

// The table has a line `@NAME` for each file of the bundle, and the core's comes last. Then each
// piece of that file has a line `LENGTH SOURCE`.
static void find_sources(struct backtrace *room) {
  char bundle[256] = "";
  uint64_t start = 0;
  memset(room->sources, 0, sizeof room->sources);
  start_reading(&room->reader, process.line_table, 0);
  for (const char *line; (line = read_line(&room->reader));) {
    if (line[0] == '@') {
      text_add(&TEXT_IN(bundle), line + 1);
      start = 0;
      continue;
    }
    uint64_t length = parse_number(&line, 10);
    for (size_t depth = 0; *line && depth < room->stack.depth; depth++) {
      bool holds = room->stack.frames[depth].function.position - start < length;
      if (holds && is_in(room, depth, bundle)) text_add(&TEXT_IN(room->sources[depth]), line + 1);
    }
    start += length;
  }
}

static void add_native_frame(struct text *text, const struct stack *stack, uintptr_t address) {
  const struct code_region *region = code_region_at(&stack->memory, address);
  if (region) add_native_place(text, region->module, address - region->module_start, address);
  else add_native_place(text, NULL, 0, address);
}

// A file that is not in the table has no line: V8 knows only that of the transpiled code.
static void add_script_frame(struct text *text, const struct function *function,
                             const char *source) {
  const char *file = *source ? source : function->file;
  if (strncmp(file, FILE_SCHEME, strlen(FILE_SCHEME)) == 0) file += strlen(FILE_SCHEME);
  text_add(text, *function->name ? function->name : "(anonymous)");
  if (*file) text_add(text, " at ");
  text_add(text, file);
}

static void add_frame(struct text *text, const struct backtrace *room, size_t depth) {
  const struct frame *frame = &room->stack.frames[depth];
  const char *source = room->sources[depth];
  switch (frame->kind) {
  case NATIVE_FRAME:
    return add_native_frame(text, &room->stack, frame->address);
  case SCRIPT_FRAME:
    return add_script_frame(text, &frame->function, source);
  case BUILTIN_FRAME:
    text_add(text, "Builtin:");
    return text_add(text, frame->function.name);
  case WASM_FRAME:
    return text_add(text, *source ? source : "Builtin:WebAssembly");
  }
}

void add_backtrace(struct text *text, const char *prefix, struct backtrace *room,
                   struct registers registers) {
  struct stack *stack = &room->stack;
  read_memory_map(&stack->memory, &room->reader, registers.stack_pointer);
  start_peeking();
  walk_stack(stack, registers);
  stop_peeking();
  find_sources(room);
  for (size_t depth = 0; depth < stack->depth; depth++) {
    text_add(text, prefix);
    text_add(text, "  #");
    text_add_decimal(text, depth);
    text_add(text, " ");
    add_frame(text, room, depth);
    text_add(text, stack->frames[depth].is_probable ? " (probable)\n" : "\n");
  }
}
