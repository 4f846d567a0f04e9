// Reads a module's `.eh_frame`, which says for each instruction where the caller's registers are.
// libgcc's reader will not do: it walks only its own thread, takes the loader's lock, and faults on
// a register that is not known.
#pragma once

#include "machine.h"

#pragma GCC visibility push(hidden)

struct rule {
  enum { UNCHANGED, UNDEFINED, BASE_PLUS_OFFSET, STORED_THERE } kind;
  unsigned base; // A register's number, or `FRAME_ADDRESS`.
  int64_t offset;
};

// The stack pointer as it was before the call.
enum { FRAME_ADDRESS = REGISTER_COUNT };

struct unwind_row {
  uintptr_t function_start;
  bool is_signal_frame; // Its caller stands at an instruction, and not after a call.
  struct rule rules[REGISTER_COUNT + 1];
};

struct module {
  uintptr_t bias;  // What the loader added to the addresses in the file.
  uintptr_t index; // `.eh_frame_hdr`, or 0.
};

// `start` is where its ELF header lies.
struct module read_module(uintptr_t start);

bool find_unwind_row(struct module module, uintptr_t address, struct unwind_row *row);

#pragma GCC visibility pop
