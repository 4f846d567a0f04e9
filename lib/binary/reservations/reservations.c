/*
 * Preloaded into the runtime under "ulimit -v". V8 reserves 48 GiB for the heap of its C++ objects
 * and 4 GiB for a WebAssembly memory, and the limit counts all that although little is ever used.
 * Here such a reservation gets an address and nothing else, and is mapped as V8 opens its pages.
 */

#define _GNU_SOURCE

#include <malloc.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define GIBIBYTE ((uintptr_t)1 << 30)
#define RESERVATION_FLAGS (MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE)

/* The slots lie between 1 and 16 TiB, where the kernel maps nothing unless it is asked to. */
enum { SLOT_COUNT = 240 };
static const uintptr_t FIRST_SLOT = 1024 * GIBIBYTE, SLOT_BYTES = 64 * GIBIBYTE;

/* A reservation. V8 fills one from the bottom up, so the mapped part is a single span. */
static struct slot {
  bool is_taken;
  uintptr_t start, end;
} slots[SLOT_COUNT];

static pthread_mutex_t slots_lock = PTHREAD_MUTEX_INITIALIZER;

/* The launcher puts this library first. Programs that prony starts get only the rest. */
__attribute__((constructor)) static void leave_environment(void) {
  const char *libraries = getenv("LD_PRELOAD");
  const char *rest = libraries ? strchr(libraries, ':') : NULL;
  if (rest) setenv("LD_PRELOAD", rest + 1, true);
  else unsetenv("LD_PRELOAD");
}

/* Each further arena reserves 64 MiB, and glibc would make one for each thread. */
__attribute__((constructor)) static void limit_arenas(void) { mallopt(M_ARENA_MAX, 2); }

static struct slot *slot_at(uintptr_t address) {
  uintptr_t index = (address - FIRST_SLOT) / SLOT_BYTES;
  return index < SLOT_COUNT ? &slots[index] : NULL;
}

/* NULL if every slot is taken. */
static void *take_slot(void) {
  pthread_mutex_lock(&slots_lock);
  size_t index = 0;
  while (index < SLOT_COUNT && slots[index].is_taken) index++;
  if (index < SLOT_COUNT) slots[index].is_taken = true;
  pthread_mutex_unlock(&slots_lock);
  return index < SLOT_COUNT ? (void *)(FIRST_SLOT + index * SLOT_BYTES) : NULL;
}

static bool map_span(uintptr_t start, uintptr_t end) {
  return syscall(SYS_mmap, start, end - start, PROT_NONE, RESERVATION_FLAGS | MAP_FIXED, -1, 0L) != -1;
}

static bool extend(struct slot *slot, uintptr_t start, uintptr_t end) {
  if (slot->start == slot->end) slot->start = slot->end = start;
  if (start < slot->start && map_span(start, slot->start)) slot->start = start;
  if (end > slot->end && map_span(slot->end, end)) slot->end = end;
  return slot->start <= start && end <= slot->end;
}

void *mmap(void *hint, size_t size, int protection, int flags, int file, off_t offset) {
  if (protection == PROT_NONE && flags == RESERVATION_FLAGS && size >= GIBIBYTE && size <= SLOT_BYTES) {
    void *reservation = take_slot();
    if (reservation) return reservation;
  }
  /* V8 scatters its other pages at random, and the kernel takes the slots for free. */
  uintptr_t start = (uintptr_t)hint;
  if (!(flags & MAP_FIXED) && (slot_at(start) || slot_at(start + size))) hint = NULL;
  return (void *)syscall(SYS_mmap, hint, size, protection, flags, file, offset);
}

void *mmap64(void *, size_t, int, int, int, off64_t) __attribute__((alias("mmap")));

int mprotect(void *address, size_t size, int protection) {
  uintptr_t start = (uintptr_t)address;
  struct slot *slot = slot_at(start);
  if (slot) {
    pthread_mutex_lock(&slots_lock);
    bool is_mapped = extend(slot, start, start + size);
    pthread_mutex_unlock(&slots_lock);
    if (!is_mapped) return -1;
  }
  return syscall(SYS_mprotect, address, size, protection);
}

int munmap(void *address, size_t size) {
  uintptr_t start = (uintptr_t)address;
  int status = syscall(SYS_munmap, address, size);
  struct slot *slot = slot_at(start);
  if (slot) {
    pthread_mutex_lock(&slots_lock);
    /* Before its first use, a reservation is only being trimmed to an aligned address. */
    bool is_released = slot->start < slot->end && start <= slot->start && slot->end <= start + size;
    if (is_released) *slot = (struct slot){0};
    pthread_mutex_unlock(&slots_lock);
  }
  return status;
}
