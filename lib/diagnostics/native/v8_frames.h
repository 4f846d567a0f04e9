// Names the function of a frame by reading V8's heap, so that a run pays nothing beforehand.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

#define UNKNOWN_POSITION UINT32_MAX

enum frame_kind { NATIVE_FRAME, SCRIPT_FRAME, BUILTIN_FRAME, WASM_FRAME };

struct function {
  char name[128];
  char file[384];
  // Of a script's function, the character at which it starts. In WebAssembly, its number.
  uint64_t position;
};

// Call these between `start_peeking` and `stop_peeking`. The frame pointer may be wild.
enum frame_kind kind_of_frame(uintptr_t frame_pointer);
void name_function(struct function *function, uintptr_t frame_pointer, uintptr_t return_address);

#pragma GCC visibility pop
