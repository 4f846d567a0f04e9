// These layouts are those of V8 15.0 without compressed pointers. Under another, no frame is
// recognised, and `tests/diagnostics/crash_test.ts` fails.
#include "v8_frames.h"

#include "peek.h"
#include "text.h"

enum { WORD = sizeof(uintptr_t), DEEPEST_STRING = 8 };

// Words below a frame pointer. A frame that is no function's has an even marker for a context.
enum { CONTEXT_SLOT = 1, FUNCTION_SLOT = 2 };

// What an object's map says it is. All types below the first of these are strings.
enum { FIRST_OTHER_TYPE = 128, WASM_INSTANCE_TYPE = 191, SHARED_INFO_TYPE = 278 };
enum { MAP_TYPE_BYTE = 12, STRING_LENGTH_BYTE = 12 };

// The bits of a string's type.
enum { SHAPE_MASK = 7, FLAT = 0, JOINED = 1, EXTERNAL = 2, THIN = 5, ONE_BYTE = 8 };

// Words in an object.
enum {
  STRING_CONTENT = 2,
  STRING_SECOND_CONTENT = 3,
  FUNCTION_SHARED_INFO = 4,
  SHARED_NAME_OR_SCOPE = 3,
  SHARED_SCRIPT = 5,
  SCRIPT_NAME = 2,
  SCOPE_LOCAL_COUNT = 3,
  SCOPE_START = 4,
  SCOPE_LOCALS = 6,
  INSTANCE_JUMP_TABLE = 7,
};

// A scope with this many locals has one table for their names.
enum { MANY_LOCALS = 75, JUMP_SLOT_BYTES = 8 };

// A reference is the object's address plus 1.
static uintptr_t field(uintptr_t object, size_t index) {
  return peek_number(object - 1 + index * WORD, WORD);
}

static uint32_t small_integer(uintptr_t word) { return (uint32_t)(word >> 32); }

static uintptr_t slot(uintptr_t frame_pointer, size_t index) {
  return peek_number(frame_pointer - index * WORD, WORD);
}

// What is no object has none of the types above.
static unsigned type_of(uintptr_t object) {
  uintptr_t map = object % WORD == 1 ? field(object, 0) : 0;
  // In the middle of a collection, an object that has moved holds its new address there.
  if (map != 0 && map % WORD == 0) map = field(map + 1, 0);
  return map % WORD == 1 ? (unsigned)peek_number(map - 1 + MAP_TYPE_BYTE, 2) : UINT16_MAX;
}

static bool is_string(uintptr_t object) { return type_of(object) < FIRST_OTHER_TYPE; }

// In UTF-8, and on one line.
static void add_character(struct text *text, unsigned code) {
  if (code < ' ' || (code >= 0xd800 && code < 0xe000)) code = '?';
  char bytes[] = {0xe0 | code >> 12, 0x80 | (code >> 6 & 63), 0x80 | (code & 63)};
  size_t count = code < 0x80 ? 1 : code < 0x800 ? 2 : 3;
  if (count == 1) bytes[2] = (char)code;
  if (count == 2) bytes[1] |= 0x40;
  text_add_bytes(text, bytes + 3 - count, count);
}

static void add_string(struct text *text, uintptr_t string, int depth) {
  unsigned type = type_of(string), shape = type & SHAPE_MASK, width = type & ONE_BYTE ? 1 : 2;
  if (type >= FIRST_OTHER_TYPE || depth > DEEPEST_STRING) return;
  if (shape == JOINED || shape == THIN) add_string(text, field(string, STRING_CONTENT), depth + 1);
  if (shape == JOINED) add_string(text, field(string, STRING_SECOND_CONTENT), depth + 1);
  if (shape != FLAT && shape != EXTERNAL) return;
  uintptr_t start =
      shape == FLAT ? string - 1 + STRING_CONTENT * WORD : field(string, STRING_SECOND_CONTENT);
  uint64_t length = peek_number(string - 1 + STRING_LENGTH_BYTE, 4);
  for (size_t index = 0; index < length && index < text->capacity; index++) {
    add_character(text, (unsigned)peek_number(start + index * width, width));
  }
}

// The function's name comes behind the names of its scope's locals, and a word on each.
static uintptr_t name_in_scope(uintptr_t scope) {
  size_t count = small_integer(field(scope, SCOPE_LOCAL_COUNT));
  return field(scope, SCOPE_LOCALS + (count < MANY_LOCALS ? count : 1) + count);
}

// Where the call that returns to this address went, or 0 if it was made through a register.
static uintptr_t callee_before(uintptr_t return_address) {
  uint32_t last_bytes = (uint32_t)peek_number(return_address - 4, 4);
#if defined(__x86_64__)
  return peek_number(return_address - 5, 1) == 0xe8 ? return_address + (int32_t)last_bytes : 0;
#else
  return last_bytes >> 26 == 0x25 ? return_address - 4 + ((int32_t)(last_bytes << 6) >> 4) : 0;
#endif
}

// A module's functions call each other through a table of jumps, with a slot for each.
static uint64_t wasm_function_number(uintptr_t instance, uintptr_t return_address) {
  uintptr_t callee = callee_before(return_address), table = field(instance, INSTANCE_JUMP_TABLE);
  return callee < table ? UNKNOWN_POSITION : (callee - table) / JUMP_SLOT_BYTES;
}

enum frame_kind kind_of_frame(uintptr_t frame_pointer) {
  uintptr_t function = slot(frame_pointer, FUNCTION_SLOT);
  if (slot(frame_pointer, CONTEXT_SLOT) % 2 == 0) {
    return type_of(function) == WASM_INSTANCE_TYPE ? WASM_FRAME : NATIVE_FRAME;
  }
  uintptr_t shared = function % WORD == 1 ? field(function, FUNCTION_SHARED_INFO) : 0;
  if (type_of(shared) != SHARED_INFO_TYPE) return NATIVE_FRAME;
  return is_string(field(shared, SHARED_NAME_OR_SCOPE)) ? BUILTIN_FRAME : SCRIPT_FRAME;
}

void name_function(struct function *named, uintptr_t frame_pointer, uintptr_t return_address) {
  struct text name = TEXT_IN(named->name), file = TEXT_IN(named->file);
  uintptr_t function = slot(frame_pointer, FUNCTION_SLOT);
  enum frame_kind kind = kind_of_frame(frame_pointer);
  *named = (struct function){.position = UNKNOWN_POSITION};
  if (kind == WASM_FRAME) {
    named->position = wasm_function_number(function, return_address);
    return;
  }
  uintptr_t shared = field(function, FUNCTION_SHARED_INFO);
  uintptr_t name_or_scope = field(shared, SHARED_NAME_OR_SCOPE);
  if (kind == BUILTIN_FRAME) return add_string(&name, name_or_scope, 0);
  add_string(&name, name_in_scope(name_or_scope), 0);
  add_string(&file, field(field(shared, SHARED_SCRIPT), SCRIPT_NAME), 0);
  named->position = small_integer(field(name_or_scope, SCOPE_START));
}
