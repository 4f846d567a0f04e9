// The format is in DWARF's "Call Frame Information" and the Linux Standard Base's "Exception
// Frames".
#include "unwind_table.h"

#include <elf.h>
#include <string.h>

#include "peek.h"

enum { MOST_REMEMBERED_ROWS = 4, LONGEST_ENTRY = 1 << 20 };

// Version 1, a pointer of 4 bytes, a count of 4, and sorted pairs of offsets from the index.
enum { USUAL_INDEX = 0x3b031b01, INDEX_HEADER_BYTES = 12 };

enum {
  NOP, ADVANCE_1 = 2, ADVANCE_2, ADVANCE_4, OFFSET_EXTENDED, RESTORE_EXTENDED, MAKE_UNDEFINED,
  SAME_VALUE, IN_REGISTER, REMEMBER_STATE, RESTORE_STATE, DEFINE_FRAME, FRAME_REGISTER,
  FRAME_OFFSET, FRAME_EXPRESSION, EXPRESSION, OFFSET_SIGNED, DEFINE_FRAME_SIGNED,
  FRAME_OFFSET_SIGNED, VALUE_EXPRESSION = 0x16, TOGGLE_SIGNING = 0x2d, ARGUMENTS_SIZE,
  // These three hold an operand in their low six bits.
  ADVANCE = 0x40, OFFSET = 0x80, RESTORE = 0xc0,
};
enum { DEREFERENCE = 0x06, FIRST_BASE_REGISTER = 0x70 };

struct cursor {
  uintptr_t at;
  uintptr_t end;
};

// What the entries of many functions have in common.
struct common_entry {
  uint64_t code_unit;
  int64_t data_unit;
  unsigned pointer_encoding;
  bool has_extra_data;
  bool is_signal_frame;
  struct cursor instructions;
};

static uint64_t take(struct cursor *cursor, size_t size) {
  cursor->at += size;
  return peek_number(cursor->at - size, size);
}

static int64_t take_leb128(struct cursor *cursor, bool is_signed) {
  uint64_t number = 0, byte = 0x80;
  unsigned shift = 0;
  for (; (byte & 0x80) && shift < 64; shift += 7) {
    byte = take(cursor, 1);
    number |= (byte & 0x7f) << shift;
  }
  bool is_negative = is_signed && (byte & 0x40) && shift < 64;
  return (int64_t)(is_negative ? number | UINT64_MAX << shift : number);
}

static int64_t take_unsigned(struct cursor *cursor) { return take_leb128(cursor, false); }
static int64_t take_signed(struct cursor *cursor) { return take_leb128(cursor, true); }

// On a 64-bit machine, compilers write pointers in 4 bytes or in 8.
static size_t pointer_size(unsigned encoding) { return (encoding & 7) == 3 ? 4 : 8; }

// The cursor stands after the length.
static struct cursor open_entry(uintptr_t address) {
  uint64_t length = peek_number(address, 4);
  return (struct cursor){address + 4, address + 4 + (length < LONGEST_ENTRY ? length : 0)};
}

static struct common_entry read_common_entry(uintptr_t address) {
  struct cursor cursor = open_entry(address);
  cursor.at += 5; // Its id and its version.
  char letters[8] = "";
  for (size_t index = 0; index < 7 && (letters[index] = (char)take(&cursor, 1)); index++) continue;
  struct common_entry entry = {.code_unit = (uint64_t)take_unsigned(&cursor)};
  entry.data_unit = take_signed(&cursor);
  take_unsigned(&cursor); // The number of `RETURN_ADDRESS`.
  entry.has_extra_data = letters[0] == 'z';
  int64_t extra_bytes = entry.has_extra_data ? take_unsigned(&cursor) : 0;
  entry.instructions = (struct cursor){cursor.at + (uintptr_t)extra_bytes, cursor.end};
  for (const char *letter = letters; *letter; letter++) {
    if (*letter == 'S') entry.is_signal_frame = true;
    if (*letter == 'R') entry.pointer_encoding = (unsigned)take(&cursor, 1);
    if (*letter == 'L') take(&cursor, 1);
    if (*letter == 'P') take(&cursor, pointer_size((unsigned)take(&cursor, 1)));
  }
  return entry;
}

// Signal frames and realigned stacks need a register plus an offset, perhaps dereferenced. Any
// other expression gives a base that is never known.
static struct rule take_expression(struct cursor *cursor, bool gives_address) {
  int64_t length = take_unsigned(cursor);
  struct cursor expression = {cursor->at, cursor->at + (uintptr_t)length};
  cursor->at = expression.end;
  unsigned base = (unsigned)take(&expression, 1) - FIRST_BASE_REGISTER;
  int64_t offset = take_signed(&expression);
  bool is_loaded = !gives_address && peek_number(expression.at, 1) == DEREFERENCE &&
                   expression.at + 1 == expression.end;
  if (base >= REGISTER_COUNT || expression.at + is_loaded != expression.end) base = NO_REGISTER;
  return (struct rule){gives_address || is_loaded ? STORED_THERE : BASE_PLUS_OFFSET, base, offset};
}

static bool names_register(unsigned code) {
  return (code >= OFFSET_EXTENDED && code <= IN_REGISTER) || code == EXPRESSION ||
         code == OFFSET_SIGNED || code == VALUE_EXPRESSION;
}

// Applies the instructions for the first `distance` bytes of the function. False for an unknown
// one.
static bool apply(struct cursor cursor, const struct common_entry *common, uint64_t distance,
                  struct unwind_row *row) {
  struct unwind_row initial = *row, remembered[MOST_REMEMBERED_ROWS];
  struct rule *frame = &row->rules[FRAME_ADDRESS], ignored;
  size_t depth = 0;
  for (uint64_t reached = 0; cursor.at < cursor.end && reached <= distance;) {
    unsigned byte = (unsigned)take(&cursor, 1), code = byte < ADVANCE ? byte : byte & RESTORE;
    uint64_t operand = names_register(code) ? (uint64_t)take_unsigned(&cursor) : byte % ADVANCE;
    struct rule *rule = operand < REGISTER_COUNT ? &row->rules[operand] : &ignored;
    switch (code) {
    case ADVANCE_1: case ADVANCE_2: case ADVANCE_4:
      operand = take(&cursor, (size_t)1 << (code - ADVANCE_1));
      // fall through
    case ADVANCE:
      reached += operand * common->code_unit;
      break;
    case OFFSET: case OFFSET_EXTENDED: case OFFSET_SIGNED:
      *rule = (struct rule){STORED_THERE, FRAME_ADDRESS,
                            take_leb128(&cursor, code == OFFSET_SIGNED) * common->data_unit};
      break;
    case RESTORE: case RESTORE_EXTENDED:
      if (rule != &ignored) *rule = initial.rules[operand];
      break;
    case MAKE_UNDEFINED: case SAME_VALUE:
      rule->kind = code == SAME_VALUE ? UNCHANGED : UNDEFINED;
      break;
    case IN_REGISTER:
      *rule = (struct rule){BASE_PLUS_OFFSET, (unsigned)take_unsigned(&cursor), 0};
      break;
    case EXPRESSION: case VALUE_EXPRESSION:
      *rule = take_expression(&cursor, code == EXPRESSION);
      break;
    case REMEMBER_STATE:
      if (depth == MOST_REMEMBERED_ROWS) return false;
      remembered[depth++] = *row;
      break;
    case RESTORE_STATE:
      if (depth == 0) return false;
      *row = remembered[--depth];
      break;
    case DEFINE_FRAME: case DEFINE_FRAME_SIGNED: case FRAME_REGISTER:
      frame->kind = BASE_PLUS_OFFSET;
      frame->base = (unsigned)take_unsigned(&cursor);
      if (code == FRAME_REGISTER) break;
      // fall through
    case FRAME_OFFSET: case FRAME_OFFSET_SIGNED:
      frame->offset = code == DEFINE_FRAME || code == FRAME_OFFSET
                          ? take_unsigned(&cursor)
                          : take_signed(&cursor) * common->data_unit;
      break;
    case FRAME_EXPRESSION:
      *frame = take_expression(&cursor, false);
      break;
    case ARGUMENTS_SIZE:
      take_unsigned(&cursor);
      break;
    case NOP: case TOGGLE_SIGNING:
      break;
    default:
      return false;
    }
  }
  return true;
}

struct module read_module(uintptr_t start) {
  struct module module = {.bias = start};
  Elf64_Ehdr header;
  if (!peek(start, &header, sizeof header) || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) {
    return module;
  }
  for (size_t index = 0; index < header.e_phnum; index++) {
    Elf64_Phdr segment;
    if (!peek(start + header.e_phoff + index * sizeof segment, &segment, sizeof segment)) break;
    if (segment.p_type == PT_LOAD && segment.p_offset == 0) module.bias = start - segment.p_vaddr;
    if (segment.p_type == PT_GNU_EH_FRAME) module.index = module.bias + segment.p_vaddr;
  }
  return module;
}

// A pair is the start of a function and its entry.
static uintptr_t from_index(uintptr_t index, size_t pair, size_t half) {
  return index +
         (uintptr_t)(int32_t)peek_number(index + INDEX_HEADER_BYTES + 8 * pair + 4 * half, 4);
}

bool find_unwind_row(struct module module, uintptr_t address, struct unwind_row *row) {
  if (peek_number(module.index, 4) != USUAL_INDEX) return false;
  size_t low = 0, high = peek_number(module.index + 8, 4);
  while (high - low > 1) {
    size_t middle = (low + high) / 2;
    *(from_index(module.index, middle, 0) <= address ? &low : &high) = middle;
  }
  uintptr_t start = from_index(module.index, low, 0);
  struct cursor cursor = open_entry(from_index(module.index, low, 1));
  struct common_entry common = read_common_entry(cursor.at - peek_number(cursor.at, 4));
  size_t size = pointer_size(common.pointer_encoding);
  cursor.at += 4 + size;
  if (address - start >= take(&cursor, size)) return false;
  int64_t extra_bytes = common.has_extra_data ? take_unsigned(&cursor) : 0;
  cursor.at += (uintptr_t)extra_bytes;
  *row = (struct unwind_row){.function_start = start, .is_signal_frame = common.is_signal_frame};
  return apply(common.instructions, &common, 0, row) &&
         apply(cursor, &common, address - start, row);
}
