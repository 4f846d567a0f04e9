#include "walk.h"

#include "peek.h"
#include "unwind_table.h"

// How much of the stack is searched for a frame record: a saved frame pointer and a return address.
enum { MOST_SEARCHED_BYTES = 16 << 20 };

enum ending { WHOLE, CUT_OFF, BROKEN };

struct walk {
  struct thread_stack *stack;
  const struct memory_map *map;
  bool has_searched;
};

static enum ending follow(struct walk walk, struct machine machine, bool is_after_call);

// 0 if it cannot be known.
static uintptr_t value_by(struct rule rule, const struct machine *machine) {
  uintptr_t base = rule.base < NO_REGISTER ? machine->registers[rule.base] : 0;
  if (rule.kind == UNDEFINED || base == 0) return 0;
  uintptr_t sum = base + (uintptr_t)rule.offset;
  return rule.kind == STORED_THERE ? peek_number(sum, sizeof sum) : sum;
}

static struct machine caller_of(struct machine machine, const struct unwind_row *row) {
  machine.registers[FRAME_ADDRESS] = value_by(row->rules[FRAME_ADDRESS], &machine);
  struct machine caller = machine;
  caller.registers[STACK_POINTER] = machine.registers[FRAME_ADDRESS];
  for (size_t number = 0; number < REGISTER_COUNT; number++) {
    struct rule rule = row->rules[number];
    if (rule.kind != UNCHANGED) caller.registers[number] = value_by(rule, &machine);
  }
  caller.program_counter = bare_address(caller.registers[RETURN_ADDRESS]);
  caller.registers[RETURN_ADDRESS] = 0;
  return caller;
}

// The caller, if the frame record at `record` is that of the function of `row`.
static struct machine caller_by_record(struct machine machine, const struct unwind_row *row,
                                       uintptr_t record) {
  machine.registers[FRAME_POINTER] = record;
  if (row->rules[RETURN_ADDRESS].kind != UNCHANGED) return caller_of(machine, row);
  // A leaf on AArch64 has its caller only in a register. The record is that caller's, who is lost.
  struct machine caller = {.program_counter = bare_address(peek_number(record + 8, 8))};
  caller.registers[STACK_POINTER] = caller.registers[FRAME_POINTER] = peek_number(record, 8);
  return caller;
}

// As `target_of_call`. A signal handler returns to code that never called it.
static uintptr_t callee_before(uintptr_t address, const struct memory_map *map) {
  const struct code_region *region = code_region_at(map, address);
  if (!region) return NO_CALL;
  struct unwind_row row;
  bool has_row = find_unwind_row(read_module(region->module_start), address - 1, &row);
  return has_row && row.is_signal_frame ? INDIRECT_CALL : target_of_call(address);
}

// Of a sleeping thread the kernel tells only the stack pointer and the program counter. Where the
// table asks for more, the function's frame record is searched for. Unused locals hold records of
// calls long past, so one counts only if the call fits, or else if it leads to the thread's start.
static enum ending search_for_caller(struct walk walk, const struct machine *machine,
                                     const struct unwind_row *row) {
  int64_t frame_bytes = fixed_frame_bytes(row->function_start);
  uintptr_t first =
      machine->registers[STACK_POINTER] + (uintptr_t)(frame_bytes > 0 ? frame_bytes : 0);
  size_t depth = walk.stack->depth;
  walk.has_searched = true;
  for (uintptr_t record = first, word; record - first < MOST_SEARCHED_BYTES;
       record += sizeof word) {
    if (!peek(record + sizeof word, &word, sizeof word)) break;
    uintptr_t target = word ? callee_before(bare_address(word), walk.map) : NO_CALL;
    bool is_where_expected = target != NO_CALL && record == first && frame_bytes >= 0;
    bool is_proven = is_where_expected || target == row->function_start;
    if (!is_proven && target != INDIRECT_CALL) continue;
    enum ending ending = follow(walk, caller_by_record(*machine, row, record), true);
    if (ending == WHOLE || (ending == CUT_OFF && is_proven)) {
      if (walk.stack->depth > depth) walk.stack->sites[depth].is_probable = !is_proven;
      return ending;
    }
    walk.stack->depth = depth;
  }
  return CUT_OFF;
}

static enum ending follow(struct walk walk, struct machine machine, bool is_after_call) {
  while (walk.stack->depth < MOST_SITES) {
    uintptr_t address = machine.program_counter - is_after_call;
    const struct code_region *region = code_region_at(walk.map, address);
    if (!region) return BROKEN;
    struct module module = read_module(region->module_start);
    struct unwind_row row;
    bool has_row = find_unwind_row(module, address, &row);
    walk.stack->sites[walk.stack->depth++] = (struct site){
        .module = *region->module ? region->module : NULL,
        .offset = address - module.bias,
        .function_start = has_row ? row.function_start - module.bias : 0,
    };
    if (!has_row) return CUT_OFF;
    if (row.rules[RETURN_ADDRESS].kind == UNDEFINED) return WHOLE;
    struct machine caller = caller_of(machine, &row);
    if (!caller.program_counter) {
      bool can_search = !walk.has_searched && !machine.registers[FRAME_POINTER];
      return can_search ? search_for_caller(walk, &machine, &row) : BROKEN;
    }
    machine = caller;
    is_after_call = !row.is_signal_frame;
  }
  return CUT_OFF;
}

void walk_thread(struct thread_stack *stack, struct machine machine, const struct memory_map *map) {
  start_peeking();
  stack->depth = 0;
  stack->is_whole = follow((struct walk){stack, map, false}, machine, false) == WHOLE;
  stop_peeking();
}
