#define _GNU_SOURCE
#include "peek.h"

#include <unistd.h>

#include "../native/descriptors.h"

// A block never spans two pages, so it is readable as a whole or not at all.
enum { BLOCK_BYTES = 1024, BLOCK_COUNT = 61 };

static int memory = -1;
static uintptr_t starts[BLOCK_COUNT];
static unsigned char blocks[BLOCK_COUNT][BLOCK_BYTES];

void start_peeking(void) {
  memory = open_directly("/proc/thread-self/mem", O_RDONLY);
  for (size_t slot = 0; slot < BLOCK_COUNT; slot++) starts[slot] = UINTPTR_MAX;
}

void stop_peeking(void) { close_directly(memory); }

bool peek(uintptr_t address, void *result, size_t size) {
  for (unsigned char *next = result; size > 0; size--, address++) {
    uintptr_t start = address - address % BLOCK_BYTES, slot = address / BLOCK_BYTES % BLOCK_COUNT;
    if (starts[slot] != start) {
      if (read_directly(memory, blocks[slot], BLOCK_BYTES, (off_t)start) != BLOCK_BYTES)
        return false;
      starts[slot] = start;
    }
    *next++ = blocks[slot][address - start];
  }
  return true;
}

uint64_t peek_number(uintptr_t address, size_t size) {
  uint64_t number = 0;
  return peek(address, &number, size) ? number : 0;
}
