// `dlsym` and `dladdr` would tie the library to the builder's glibc, take the loader's lock, and
// miss an MPI that was loaded privately, as mpi4py does. So the loader's list is read directly.
#define _GNU_SOURCE
#include "wrapping.h"

#include <link.h>
#include <string.h>

// Marks a version of a symbol that is kept only for old programs.
enum { OLD_VERSION = 0x8000 };

static const void *table_of(const struct link_map *library, Elf64_Sxword tag) {
  for (const Elf64_Dyn *entry = library->l_ld; entry && entry->d_tag != DT_NULL; entry++) {
    if (entry->d_tag != tag) continue;
    // The loader leaves the address relative if it cannot write there.
    uintptr_t address = entry->d_un.d_ptr;
    return (const void *)(address < library->l_addr ? address + library->l_addr : address);
  }
  return NULL;
}

// The indices at which the symbol may be.
struct candidates {
  uint32_t first, end;
};

static struct candidates candidates_for(const struct link_map *library, const char *name) {
  const struct {
    uint32_t bucket_count, first_symbol, filter_length, filter_shift;
    uint64_t filter[];
  } *table = table_of(library, DT_GNU_HASH);
  if (!table) {
    const uint32_t *counts = table_of(library, DT_HASH);
    return (struct candidates){0, counts ? counts[1] : 0};
  }
  uint32_t hash = 5381;
  for (; *name; name++) hash = hash * 33 + (unsigned char)*name;
  const uint32_t *buckets = (const uint32_t *)(table->filter + table->filter_length);
  const uint32_t *chains = buckets + table->bucket_count;
  uint32_t first = table->bucket_count ? buckets[hash % table->bucket_count] : 0, last = first;
  if (first == 0) return (struct candidates){0, 0};
  while (!(chains[last - table->first_symbol] & 1)) last++;
  return (struct candidates){first, last + 1};
}

static void *symbol_in(const struct link_map *library, const char *name, int type) {
  const Elf64_Sym *symbols = table_of(library, DT_SYMTAB);
  const Elf64_Versym *versions = table_of(library, DT_VERSYM);
  const char *names = table_of(library, DT_STRTAB);
  struct candidates candidates = candidates_for(library, name);
  for (uint32_t index = candidates.first; index < candidates.end; index++) {
    const Elf64_Sym *symbol = &symbols[index];
    bool is_defined = symbol->st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol->st_info) == type;
    if (!is_defined || (versions && (versions[index] & OLD_VERSION))) continue;
    if (strcmp(names + symbol->st_name, name) != 0) continue;
    return (void *)(library->l_addr + symbol->st_value);
  }
  return NULL;
}

// A library's code lies between its start and its dynamic section.
static const struct link_map *map_at(const void *code) {
  const struct link_map *library = _r_debug.r_map;
  while (library && !(library->l_addr <= (uintptr_t)code && code < (void *)library->l_ld)) {
    library = library->l_next;
  }
  return library;
}

void *next_function(const char *name) {
  void *function = NULL;
  for (const struct link_map *library = map_at(next_function); library && !function;) {
    if ((library = library->l_next)) function = symbol_in(library, name, STT_FUNC);
  }
  return function;
}

void *last_function(const char *name) {
  void *last = NULL;
  for (const struct link_map *library = _r_debug.r_map; library; library = library->l_next) {
    void *function = symbol_in(library, name, STT_FUNC);
    if (function) last = function;
  }
  return last;
}

void *first_variable(const char *name) {
  void *variable = NULL;
  for (const struct link_map *library = _r_debug.r_map; library && !variable;) {
    variable = symbol_in(library, name, STT_OBJECT);
    library = library->l_next;
  }
  return variable;
}

const char *library_at(const void *code) {
  const struct link_map *library = map_at(code);
  return library ? library->l_name : "";
}

uintptr_t offset_in_library(const void *code) {
  const struct link_map *library = map_at(code);
  return (uintptr_t)code - (library ? library->l_addr : 0);
}

bool is_mpi_library(const char *path) {
  static const char *const NAMES[] = {
      "/libmpi.",     "/libmpich",     "/libmpifort",    "/libmpicxx.",
      "/libmpi_cxx.", "/libmpi_mpifh", "/libmpi_usempi", "/recorder.so",
      NULL,
  };
  const char *name = path ? strrchr(path, '/') : NULL;
  for (const char *const *start = NAMES; name && *start; start++) {
    if (strncmp(name, *start, strlen(*start)) == 0) return true;
  }
  return false;
}
