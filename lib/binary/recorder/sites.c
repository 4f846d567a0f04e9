// A Fortran program reaches a wrapper through MPI's bindings. Unwinding them takes microseconds, so
// it is done once: from then on, the size of each binding's frame leads to the next return address.
#define _GNU_SOURCE
#include "sites.h"

#include <execinfo.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../../diagnostics/preload/wrapping.h"
#include "output.h"

enum { TABLE_BITS = 16, MOST_ADDRESSES = 1 << 15, MOST_FRAMES = 16, LARGEST_FRAME_WORDS = 1024 };

struct return_address {
  uintptr_t address;
  bool is_in_binding;
  uint16_t site;
  // In a binding: how far up the stack its own return address lies, or 0.
  uint16_t frame_words;
};

static struct return_address table[1 << TABLE_BITS];
static unsigned address_count, site_count;

// Arm may keep a signature in the upper bits.
static uintptr_t address_in(const uintptr_t *slot) { return *slot & ((UINT64_C(1) << 48) - 1); }

// The address's entry, or the empty one that would be.
static struct return_address *entry_for(uintptr_t address) {
  uint16_t index = address * UINT64_C(0x9e3779b97f4a7c15) >> (64 - TABLE_BITS);
  while (table[index].address && table[index].address != address) index++;
  return &table[index];
}

// The size and date tell a replay whether the file is still that build.
static void write_site(unsigned site, uintptr_t address) {
  const char *library = library_at((void *)address);
  char *path = realpath(*library ? library : "/proc/self/exe", NULL);
  struct stat status;
  // `stat` would tie the library to a recent glibc.
  if (path && syscall(SYS_newfstatat, AT_FDCWD, path, &status, 0) == 0) {
    put_digits(site);
    put(" code");
    // The call comes just before the address to which it returns.
    put_number(offset_in_library((void *)address) - 1);
    put_number(status.st_size);
    put_number(status.st_mtime);
    put(" ");
    put_plain(path);
    put("\n");
  }
  free(path);
}

static struct return_address *learn(uintptr_t address) {
  struct return_address *entry = entry_for(address);
  if (entry->address) return entry;
  address_count++;
  entry->address = address;
  entry->is_in_binding = is_mpi_library(library_at((void *)address));
  if (!entry->is_in_binding) write_site(entry->site = ++site_count, address);
  return entry;
}

static unsigned unwind_to_site(const uintptr_t *slot) {
  if (address_count + MOST_FRAMES > MOST_ADDRESSES) return 0;
  struct return_address *entry = learn(address_in(slot));
  if (!entry->is_in_binding) return entry->site;
  // On the stack, its copies of the addresses could later be taken for the real ones.
  static void *frames[MOST_FRAMES];
  int depth = backtrace(frames, MOST_FRAMES), index = 0;
  while (index < depth && (uintptr_t)frames[index] != entry->address) index++;
  while (entry->is_in_binding && ++index < depth) {
    uintptr_t caller = (uintptr_t)frames[index];
    uint16_t words = 1;
    while (slot && words < LARGEST_FRAME_WORDS && address_in(slot + words) != caller) words++;
    slot = slot && words < LARGEST_FRAME_WORDS ? slot + words : NULL;
    entry->frame_words = slot ? words : 0;
    entry = learn(caller);
  }
  return entry->site;
}

unsigned site_of(const uintptr_t *slot) {
  for (const uintptr_t *next = slot;;) {
    const struct return_address *entry = entry_for(address_in(next));
    if (entry->site) return entry->site;
    if (entry->frame_words == 0) return unwind_to_site(slot);
    next += entry->frame_words;
  }
}
