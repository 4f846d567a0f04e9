#define _GNU_SOURCE
#include "stack_walk.h"

#include <ucontext.h>

enum { WORD = sizeof(uintptr_t), WORDS_SEARCHED_FOR_THE_CHAIN = 32768 };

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

// Dead frames litter a stack. A live one of V8's leads, through its functions, to native code.
static bool leads_through_scripts(const struct stack *stack, const struct frame_record *record) {
  bool has_script = false;
  while (record && kind_of_frame(record->caller_frame) != NATIVE_FRAME) {
    has_script = true;
    record = record_at(stack, record->caller_frame, (uintptr_t)(record + 1));
  }
  return has_script && record;
}

// C code without frame pointers breaks the chain. This finds where it resumes.
static const struct frame_record *search_for_chain(const struct stack *stack, uintptr_t floor) {
  for (uintptr_t word = 0; word < WORDS_SEARCHED_FOR_THE_CHAIN; word++) {
    const struct frame_record *record = record_at(stack, floor + word * WORD, floor);
    if (leads_through_scripts(stack, record)) return record;
  }
  return NULL;
}

static struct frame *add_frame(struct stack *stack, enum frame_kind kind, uintptr_t address,
                               bool is_probable) {
  struct frame *frame = &stack->frames[stack->depth++];
  *frame = (struct frame){.kind = kind, .address = address, .is_probable = is_probable};
  return frame;
}

// Below the outermost script lies only the runtime's event loop, which is the same every time.
static void drop_event_loop(struct stack *stack) {
  for (size_t depth = stack->depth; depth > 0; depth--) {
    if (stack->frames[depth - 1].kind != SCRIPT_FRAME) continue;
    stack->depth = depth;
    return;
  }
}

void walk_stack(struct stack *stack, struct registers registers) {
  uintptr_t floor = registers.stack_pointer & ~(uintptr_t)(WORD - 1);
  uintptr_t address = registers.program_counter;
  const struct frame_record *record = record_at(stack, registers.frame_pointer, floor);
  const struct code_region *region = code_region_at(&stack->memory, address);
  stack->depth = 0;
  // Native code that has no frame of its own runs in that of the function that called it.
  if ((!region || *region->module) && kind_of_frame((uintptr_t)record) != NATIVE_FRAME) {
    add_frame(stack, NATIVE_FRAME, address, false);
  }
  for (bool is_probable = false; stack->depth < MOST_FRAMES;) {
    struct frame *frame = add_frame(stack, kind_of_frame((uintptr_t)record), address, is_probable);
    if (frame->kind != NATIVE_FRAME) {
      name_function(&frame->function, (uintptr_t)record, caller_of(record));
    }
    is_probable = !record;
    if (!record && !(record = search_for_chain(stack, floor))) break;
    address = caller_of(record);
    floor = (uintptr_t)(record + 1);
    record = record_at(stack, record->caller_frame, floor);
  }
  drop_event_loop(stack);
}
