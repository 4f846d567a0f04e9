// What differs between x86-64 and AArch64. Registers have their DWARF numbers.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

#ifdef __x86_64__
enum { FRAME_POINTER = 6, STACK_POINTER = 7, RETURN_ADDRESS = 16, REGISTER_COUNT = 17 };
#else
enum { FRAME_POINTER = 29, RETURN_ADDRESS = 30, STACK_POINTER = 31, REGISTER_COUNT = 32 };
#endif
enum { NO_REGISTER = REGISTER_COUNT + 1 };

struct machine {
  uintptr_t program_counter;
  uintptr_t registers[REGISTER_COUNT + 1]; // 0 where unknown. The last is `FRAME_ADDRESS`.
};

// `context` is a signal handler's third argument.
void read_machine(struct machine *machine, const void *context);

// A return address without the signature that AArch64 may put in its upper bits.
uintptr_t bare_address(uintptr_t address);

// How far below its frame pointer the function's prologue leaves the stack pointer. -1 if unknown.
int64_t fixed_frame_bytes(uintptr_t function_start);

enum { NO_CALL, INDIRECT_CALL };

// What the instruction before a return address calls: one of the two above, or an address.
uintptr_t target_of_call(uintptr_t return_address);

#pragma GCC visibility pop
