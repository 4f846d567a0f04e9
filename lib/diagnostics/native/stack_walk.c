#define _GNU_SOURCE
#include "stack_walk.h"

#include <ucontext.h>

enum {
  WORD = sizeof(uintptr_t),
  WORDS_SEARCHED_FOR_A_CALLER = 16,
  WORDS_SEARCHED_FOR_THE_CHAIN = 32768,
  LONGEST_CHAIN = 100000,
  // Words below the frame pointer of a function that V8 has not optimised.
  CONTEXT_SLOT = 1,
  BYTECODE_SLOT = 4,
};

// What a frame pointer points at.
struct frame_record {
  uintptr_t caller_frame;
  uintptr_t return_address;
};

struct registers registers_of(const void *context) {
  const mcontext_t *machine = &((const ucontext_t *)context)->uc_mcontext;
#if defined(__x86_64__)
  return (struct registers){(uintptr_t)machine->gregs[REG_RIP], (uintptr_t)machine->gregs[REG_RSP],
                            (uintptr_t)machine->gregs[REG_RBP]};
#elif defined(__aarch64__)
  return (struct registers){machine->pc, machine->sp, machine->regs[29]};
#else
#error "The signal library needs x86-64 or AArch64"
#endif
}

// On Grace and Graviton 3, V8 signs a return address in its upper bits before it saves it.
static uintptr_t without_signature(uintptr_t return_address) {
#if defined(__aarch64__)
  // XPACLRI, in the form that older assemblers take and older processors skip.
  register uintptr_t link __asm__("x30") = return_address;
  __asm__("hint 7" : "+r"(link));
  return link;
#else
  return return_address;
#endif
}

static uintptr_t caller_of(const struct frame_record *record) {
  return without_signature(record->return_address);
}

static bool is_on_stack(const struct stack *stack, uintptr_t address, size_t size) {
  const struct span *span = stack_at(&stack->memory, address);
  return span && address % WORD == 0 && address + size <= span->end;
}

// Null unless a believable record lies there, further up the stack than `floor`.
static const struct frame_record *record_at(const struct stack *stack, uintptr_t address,
                                            uintptr_t floor) {
  if (!is_on_stack(stack, address, sizeof(struct frame_record))) return NULL;
  bool shares_stack = stack_at(&stack->memory, address) == stack_at(&stack->memory, floor);
  if (shares_stack && address < floor) return NULL;
  const struct frame_record *record = (const struct frame_record *)address;
  return code_region_at(&stack->memory, caller_of(record)) ? record : NULL;
}

static enum code_kind kind_at(const struct stack *stack, uintptr_t address) {
  const struct perf_entry *entry = perf_entry_at(&stack->code, address);
  return entry ? entry->kind : NATIVE_CODE;
}

// Dead frames litter a stack. A live one of V8's leads, through V8's code alone, to its entry.
static bool leads_to_entry(const struct stack *stack, const struct frame_record *record) {
  for (int step = 0; record && step < LONGEST_CHAIN; step++) {
    enum code_kind kind = kind_at(stack, caller_of(record));
    if (kind == NATIVE_CODE || kind == ENTRY_CODE) return kind == ENTRY_CODE;
    record = record_at(stack, record->caller_frame, (uintptr_t)(record + 1));
  }
  return false;
}

// C code without frame pointers breaks the chain. This finds where it resumes.
static const struct frame_record *search_for_chain(const struct stack *stack, uintptr_t floor) {
  for (uintptr_t word = 0; word < WORDS_SEARCHED_FOR_THE_CHAIN; word++) {
    const struct frame_record *record = record_at(stack, floor + word * WORD, floor);
    if (leads_to_entry(stack, record)) return record;
  }
  return NULL;
}

static enum code_kind add_frame(struct stack *stack, uintptr_t address, bool is_probable) {
  const struct perf_entry *entry = perf_entry_at(&stack->code, address);
  if (stack->depth < MOST_FRAMES) {
    stack->frames[stack->depth++] = (struct frame){address, entry, is_probable};
  }
  return entry ? entry->kind : NATIVE_CODE;
}

// Interpreted functions all run in the same builtins, and differ by the bytecode in their frame.
static bool add_interpreted_script(struct stack *stack, uintptr_t frame_pointer) {
  if (!is_on_stack(stack, frame_pointer - BYTECODE_SLOT * WORD, BYTECODE_SLOT * WORD)) return false;
  const uintptr_t *frame = (const uintptr_t *)frame_pointer;
  // A builtin's own frame has an even marker there, and may hold a copy of the bytecode's address.
  if (frame[-CONTEXT_SLOT] % 2 == 0) return false;
  const struct perf_entry *entry = bytecode_entry_of(&stack->code, frame[-BYTECODE_SLOT]);
  if (!entry) return false;
  struct frame *builtin = &stack->frames[stack->depth - 1];
  if (builtin->entry->kind == INTERPRETER_CODE) builtin->entry = entry;
  else if (stack->depth < MOST_FRAMES) {
    stack->frames[stack->depth++] = (struct frame){entry->start, entry, false};
  }
  return true;
}

// Code with no frame of its own hides its caller from the chain, but the return address is near.
static bool add_hidden_script(struct stack *stack, uintptr_t floor, uintptr_t next_record) {
  for (uintptr_t word = 0; word < WORDS_SEARCHED_FOR_A_CALLER; word++) {
    uintptr_t slot = floor + word * WORD;
    if (slot == next_record || !is_on_stack(stack, slot, WORD)) break;
    uintptr_t address = without_signature(*(const uintptr_t *)slot);
    if (!code_region_at(&stack->memory, address)) continue;
    const struct perf_entry *entry = perf_entry_at(&stack->code, address);
    // The very start of a function is a pointer to it, not a return into it.
    if (entry && entry->kind == SCRIPT_CODE && address != entry->start) {
      add_frame(stack, address, true);
      return true;
    }
  }
  return false;
}

// Below the outermost script lies only the runtime's event loop, which is the same every time.
static void drop_event_loop(struct stack *stack) {
  for (size_t depth = stack->depth; depth > 0; depth--) {
    const struct perf_entry *entry = stack->frames[depth - 1].entry;
    if (entry && entry->kind == SCRIPT_CODE) {
      stack->depth = depth;
      return;
    }
  }
}

void walk_stack(struct stack *stack, struct registers registers) {
  stack->depth = 0;
  uintptr_t floor = registers.stack_pointer & ~(uintptr_t)(WORD - 1);
  uintptr_t frame_pointer = registers.frame_pointer;
  enum code_kind kind = add_frame(stack, registers.program_counter, false);
  bool has_script = kind == SCRIPT_CODE;
  while (stack->depth < MOST_FRAMES) {
    const struct frame_record *record = record_at(stack, frame_pointer, floor);
    bool is_broken = !record;
    if (is_broken) record = search_for_chain(stack, floor);
    if (!record) break;
    bool is_builtin = kind == BUILTIN_CODE || kind == INTERPRETER_CODE;
    if (is_builtin && !is_broken) has_script |= add_interpreted_script(stack, frame_pointer);
    // A builtin may have no frame, and nor may native code that a script calls directly.
    bool may_hide_caller =
        kind != NATIVE_CODE || kind_at(stack, caller_of(record)) == SCRIPT_CODE;
    if (!has_script && may_hide_caller) {
      has_script = add_hidden_script(stack, floor, (uintptr_t)record);
    }
    kind = add_frame(stack, caller_of(record), is_broken);
    has_script |= kind == SCRIPT_CODE;
    floor = (uintptr_t)(record + 1);
    frame_pointer = record->caller_frame;
  }
  drop_event_loop(stack);
}
