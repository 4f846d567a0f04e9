#define _GNU_SOURCE
#include "machine.h"

#include <ucontext.h>

#include "peek.h"

#ifdef __x86_64__

enum { ENDBR64 = 0xfa1e0ff3, PUSH_RBP_AND_COPY_RSP = 0xe5894855 };
enum { SUB_RSP_BYTE = 0xec8348, SUB_RSP_WORD = 0xec8148 };
enum { CALL = 0xe8, CALL_THROUGH_SLOT = 0x15ff, JUMP_THROUGH_SLOT = 0x25ff, BOUND_PREFIX = 0xf2 };

void read_machine(struct machine *machine, const void *context) {
  static const int ORDER[RETURN_ADDRESS] = {
      REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP,
      REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15,
  };
  const greg_t *saved = ((const ucontext_t *)context)->uc_mcontext.gregs;
  machine->program_counter = (uintptr_t)saved[REG_RIP];
  for (size_t number = 0; number < RETURN_ADDRESS; number++) {
    machine->registers[number] = (uintptr_t)saved[ORDER[number]];
  }
}

uintptr_t bare_address(uintptr_t address) { return address; }

static uintptr_t past_marker(uintptr_t code) {
  return code + 4 * (peek_number(code, 4) == ENDBR64);
}

// As without optimisation: the frame pointer is set, registers are pushed, and room is made.
int64_t fixed_frame_bytes(uintptr_t function_start) {
  uintptr_t code = past_marker(function_start);
  if (peek_number(code, 4) != PUSH_RBP_AND_COPY_RSP) return -1;
  int64_t bytes = 0;
  for (code += 4;; bytes += 8) {
    if ((peek_number(code, 1) & 0xf8) == 0x50) code += 1;
    else if ((peek_number(code, 2) & 0xf8ff) == 0x5041) code += 2;
    else break;
  }
  if (peek_number(code, 3) == SUB_RSP_BYTE) return bytes + (int8_t)peek_number(code + 3, 1);
  if (peek_number(code, 3) == SUB_RSP_WORD) return bytes + (int32_t)peek_number(code + 3, 4);
  return bytes;
}

// Of an instruction that ends in a distance of 4 bytes.
static uintptr_t destination(uintptr_t end) {
  return end + (uintptr_t)(int32_t)peek_number(end - 4, 4);
}

uintptr_t target_of_call(uintptr_t return_address) {
  if (peek_number(return_address - 6, 2) == CALL_THROUGH_SLOT) {
    return peek_number(destination(return_address), 8);
  }
  if (peek_number(return_address - 5, 1) == CALL && peek_number(destination(return_address), 8)) {
    // A call into another module goes through a stub, which jumps to the address in a slot.
    uintptr_t target = destination(return_address), stub = past_marker(target);
    stub += peek_number(stub, 1) == BOUND_PREFIX;
    return peek_number(stub, 2) == JUMP_THROUGH_SLOT ? peek_number(destination(stub + 6), 8)
                                                     : target;
  }
  for (size_t length = 2; length <= 7; length++) {
    if ((peek_number(return_address - length, 2) & 0x38ff) == 0x10ff) return INDIRECT_CALL;
  }
  return NO_CALL;
}

#else

void read_machine(struct machine *machine, const void *context) {
  const mcontext_t *saved = &((const ucontext_t *)context)->uc_mcontext;
  machine->program_counter = saved->pc;
  machine->registers[STACK_POINTER] = saved->sp;
  for (size_t number = 0; number < STACK_POINTER; number++) {
    machine->registers[number] = saved->regs[number];
  }
}

uintptr_t bare_address(uintptr_t address) { return address & (((uintptr_t)1 << 48) - 1); }

int64_t fixed_frame_bytes(uintptr_t function_start) { return (void)function_start, -1; }

// A `bl` may lead to a stub or a veneer, so it tells no more than a `blr`.
uintptr_t target_of_call(uintptr_t return_address) {
  uint64_t instruction = peek_number(return_address - 4, 4);
  bool is_call = instruction >> 26 == 0x25 || (instruction & 0xfefff000) == 0xd63f0000;
  return is_call ? INDIRECT_CALL : NO_CALL;
}

#endif
